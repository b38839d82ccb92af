// The lines that the loop reports in an ordinary turn, in Chinese. Any other line is shown as it is.
// tests/page/test_advice.py compares the patterns with the texts in the source.

import { chinese } from "./language.js";

const VERBS = { wrote: "已写入", changed: "已修改", deleted: "已删除", removed: "已移除", restored: "已还原" };
const PHASES = { ask: "修改", planning: "规划", development: "开发" };
const FAILED_CHECK = /^Check `.+` failed:$/;

export const task = (label) => label.replace(/^task /, "任务 ");

const LINES = [
  [/^the checks changed (.+); checking the new content$/, (it) => `检查修改了 ${it}，正在检查新的内容`],
  [/^the checks changed (.+)$/, (it) => `检查修改了 ${it}`],
  [/^changed while the checks ran: (.+)$/, (it) => `检查运行期间有改动：${it}`],
  [/^changed during the commit, and left uncommitted: (.+)$/, (it) => `提交期间有改动，未提交：${it}`],
  [/^moved (.+) → (.+)$/, (from, to) => `已移动 ${from} → ${to}`],
  [/^formatted (.+)$/, (it) => `已格式化 ${it}`],
  [/^copied (.+) to the clipboard/, (it) => `已复制到剪贴板：${it === "the prompt" ? "提示词" : it}`],
  [/^called (.+)$/, (it) => `模型调用了 ${it}`],
  [/^the files already hold this, so nothing changed$/, () => "文件已经是这些内容，没有改动"],
  [/^nothing was written:$/, () => "没有写入任何文件："],
  [/^FIND matches nothing in the file; (.+)$/, (why) => `文件中没有 FIND 的内容；${line(why)}`],
  [/^at the likeliest place, line (\d+) is (.+), not (.+)$/, (n, a, b) => `最接近的是第 ${n} 行 ${a}，而不是 ${b}`],
  [/^none are like it$/, () => "也没有相近的行"],
  [/^verify FAILED: (.+) \(attempt (\d+)\)$/, (it, n) => `检查未通过：${task(it)}（第 ${n} 次）`],
  [/^Check `(.+)` failed:$/, (it) => `检查 ${it} 未通过：`],
  [/^(\d+) failures in a row, so a new chat takes over$/, (n) => `连续失败 ${n} 次，改用新的对话`],
  [/^this chat is nearly full \((.+) of (.+) tokens\), so/, (a, b) => `对话快满了（${a} / ${b} token），改用新的对话`],
  [/^no tests ran$/, () => "没有运行任何测试"],
  [/^no test passed$/, () => "没有测试通过"],
  [/^it fails, as it did before the task$/, () => "未通过，任务开始前就是如此"],
  [/^(.+): not counted as the task's failures: (.+)$/, (name, it) => `${name}：这些不算任务的失败：${it}`],
  [
    /^no test command is configured and none was found, so no tests ran; (.+)$/,
    (it) => `没有测试命令，未运行测试；${it}`,
  ],
  [/^token counts are cautious estimates: (.+)$/, (why) => `token 数是偏高的估算值：${why}`],
  [/^files have changed since the checks ran, so they run again$/, () => "检查之后文件有改动，重新检查"],
  [/^there is nothing to verify yet$/, () => "还没有可检查的改动"],
  [/^you stopped this turn; /, () => "你停止了这一轮。已写入的改动仍在，没有提交。"],
  [/^The work has moved on/, () => "工作已有新的进展，所以没有执行任何操作。"],
  [/^The script was stopped before its end/, () => "脚本在结束前被停止。"],
  [/^Files that it changed:$/, () => "它修改的文件："],
  [/^dropped from (.+); undo brings it back$/, (it) => `已从 ${it} 中去掉；撤销可以恢复`],
  [/^you have unticked a part of the work in (.+)$/, (it) => `${it} 中有取消勾选的部分`],
  [/^commit message: (.+)$/, (it) => `提交说明：${it}`],
  [/^commit: (\w+)$/, (it) => `已提交：${it}`],
  [/^Also changed since the task began:$/, () => "任务开始后，这些文件也有改动："],
  [/^dwch does not add them to the commit\.$/, () => "dwch 不会把它们加入这次提交。"],
  [/^next task: (.+)$/, (it) => `下一个任务：${it}`],
  [/^new phase: (.+) \((\w+)\)$/, (it, kind) => `新阶段：${it}（${PHASES[kind] ?? kind}）`],
  [/^frozen plan v(\d+) sha (\w+)$/, (n, sha) => `计划 v${n} 已确定（${sha}）`],
  [/^phase (.+) closed$/, (it) => `阶段 ${it} 已结束`],
  [/^the next reply counts for (.+)$/, (it) => `下一个回复属于 ${task(it)}`],
  [/^The reply has no blocks\. Answer it/, () => "回复中没有改动。请在对话中回答，或在这里告诉模型。"],
  [/^attach this image in the chat, together with the prompt: (.+)$/, (it) => `请把图片 ${it} 和提示词一起发到对话中`],
  [/^the reply is over the limit of (\d+) MiB(;|$)/, (n) => `回复超过了 ${n} MiB 的上限，请分几次进行`],
  [/^(.+) cannot be attached: (.+)$/, (it, why) => `不能添加附件 ${it}：${why}`],
  [/^(.+) is binary, not text/, (it) => `${it} 不是文本文件。如果对话支持，请直接在那里添加`],
  [/^(.+) is too large: the limit of an attachment is (\d+) MiB/, (it, n) => `${it} 超过了附件的上限 ${n} MiB`],
  [/^error: (.+)$/, (it) => `错误：${line(it)}`],
  [/^elsewhere: (.+)$/, (it) => `在别处：${line(it)}`],
];

/** A note or an error. What a check has printed stays as it is. */
export function noted(text) {
  if (!chinese) return text;
  let inOutput = false;
  const translate = (each) => {
    const isHeading = FAILED_CHECK.test(each);
    inOutput ||= isHeading;
    return inOutput && !isHeading ? each : line(each);
  };
  return text.split("\n").map(translate).join("\n");
}

function line(text) {
  const [pattern, inChinese] = LINES.find(([pattern]) => pattern.test(text)) ?? [];
  if (pattern) return inChinese(...text.match(pattern).slice(1));
  const [, verb, path] = text.match(/^(\w+) (\S+(?:, \S+)*)$/) ?? [];
  if (Object.hasOwn(VERBS, verb)) return `${VERBS[verb]} ${path}`;
  const [, name, about] = text.match(/^(\s*\S+): (.+)$/) ?? []; // a file or a check
  return name && line(about) !== about ? `${name}：${line(about)}` : text;
}
