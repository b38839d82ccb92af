// The loop speaks English. These are its sentences in Chinese; any other is shown as it is.
// tests/page/test_advice.py compares the patterns with the sentences in the source.

import { toast } from "./dom.js";
import { chinese, t } from "./language.js";
import { noted, task } from "./notes.js";
import { Refusal } from "./server.js";

const SUBJECTS = {
  "the question": "问题",
  "the failure": "失败信息",
  "the answers": "查询结果",
  "the next task": "下一个任务",
  "your words": "你的意见",
  "the new prompt": "新的提示词",
  "what was wrong with the reply": "回复中的问题",
};
const subject = (name) => SUBJECTS[name] ?? "提示词";

const SENTENCES = [
  [/^Give a goal, or ask a question/, () => "请写下目标，或提一个问题。"],
  [/^Give a goal, or go on with the plan/, () => "请写下目标，或继续执行计划。"],
  [/^Ask more, or give a goal/, () => "可以继续提问，或写下目标来进行修改。"],
  [/^Open a new chat, paste (.+), then/, (it) => `新开一个对话，粘贴${subject(it)}，然后复制回复。`],
  [/^Paste (.+) into the same chat/, (it) => `把${subject(it)}粘贴到同一个对话，然后复制回复。`],
  [/^Paste (.+) into the question's chat/, (it) => `把${subject(it)}粘贴到提问的对话，然后复制回复。`],
  [/^The chat has no prompt for this task/, () => "这个任务还没有提示词。请先运行检查。"],
  [/^Deal with the error/, () => "请先处理错误，然后运行检查以继续。"],
  [/^Say what the model should do next/, () => "告诉模型下一步做什么，或直接检查现有的改动。"],
  [/^Look at the work, and decide/, () => "请查看改动，然后决定。"],
  [/^Another dwch is at work/, () => "另一个 dwch 正在处理这个项目。"],
  [/^Another command has begun/, () => "另一条命令已开始工作，它的提示词会显示在这里。"],
  [/^Commit all the same\?/, () => "仍然提交吗？"],
  [/^Commit only the task's part/, () => "只提交任务的改动，保留你未提交的修改吗？"],
  [/^Commit those edits with the task\?/, () => "把这些修改和任务一起提交吗？"],
  [/^Commit them as they are now\?/, () => "按这些文件现在的内容提交吗？"],
  [/^Stage those edits with the task\?/, () => "把这些修改和任务一起暂存吗？"],
  [/^Commit (.+)\?$/, (it) => `提交 ${task(it)} 吗？`],
  [/^Accept (.+), and leave it uncommitted\?/, (it) => `接受 ${task(it)} 但不提交吗？`],
  [/^Take out what you unticked in (.+)\?/, (it) => `去掉 ${it} 中取消勾选的部分吗？`],
  [/^That came too late for the commit/, () => "提交已经开始。请在已提交的改动中取消勾选，再用一次新的提交去掉它。"],
  [/^Freeze this plan/, () => "确定这个计划并开始执行吗？"],
  [/^Make this change\?/, () => "进行这项改动吗？"],
  [/^Take it as the reply\?/, () => "把这段文字当作回复吗？"],
  [/^Run this line\?/, () => "运行这行命令吗？"],
  [/^Run these (\d+) lines\?/, (it) => `运行这 ${it} 行命令吗？`],
  [/^Run it again, with all of your rights\?/, () => "用你的全部权限再运行一次吗？"],
  [/^Run (.+) for the model\?/, (it) => `为模型运行 ${it} 吗？`],
  [/^Include them in the commit\?/, () => "把它们也包含在这次提交中吗？"],
  [/^End the contract (.+), and/, (it) => `结束契约 ${it} 及其限制吗？`],
  [/^Run them when their tasks/, () => "检查任务时运行这些命令吗？"],
  [/^This prompt already has a reply/, () => "这个提示词已经有回复了。"],
  [/^This reply changes files, and no task/, () => "这个回复会修改文件，但现在没有任务。要新建一个吗？"],
  [/^Abandon the phase (.+)\?/, (it) => `放弃阶段 ${it} 吗？`],
  [/^Carry on with it here, on '(.+)'\?/, (it) => `在当前分支 ${it} 上继续这个任务吗？`],
  [/^Pause (.+) first\?/, (it) => `先暂停 ${task(it)} 吗？`],
  [/^Revert (.+)\?/, (it) => `回滚 ${task(it)} 吗？`],
  [/^Restore the checkpoint (.+)\?/, (it) => `还原检查点 ${it} 吗？`],
  [/^Also put back (.+), which changed/, (it) => `${it} 在检查运行期间有改动，也要还原吗？`],
  [/^Put them back\?/, () => "还原它们吗？"],
  [/^Let the model's code change or delete it, now and later\?/, () => "允许模型的代码在现在和以后修改或删除这些数据吗？"],
  [/^Delete the paused (.+)\?/, (it) => `删除已暂停的 ${task(it)} 吗？`],
  [/^Is this met: (.+)\?/, (it) => `是否已满足：${it}？`],
  [/^Show (.+) to the model\?/, (it) => `把 ${it} 给模型看吗？`],
  [/^Add the blocks kept/, () => "加入上一次被拒绝的回复中保留的代码块吗？"],
  [/^This is a second reply to an earlier/, () => "这是对较早提示词的第二个回复。要采用吗？"],
  [/^The check (.+) has reached its time limit/, (it) => `检查 ${it} 已到时间上限。`],
  [/^The check (.+) fails\. Should this task/, (it) => `检查 ${it} 未通过。应当由这个任务来修复吗？`],
  [/^The work on (.+) is not finished/, (it) => `${task(it)} 还没有完成。`],
  [/^That question is no longer open/, () => "这个问题已经结束，你的回答没有生效。"],
  [/^dwch is still at work/, () => "dwch 还在处理，请稍后再试。"],
  [/^Answer the open question first/, () => "请先回答当前的问题。"],
  [/^Wait as long again/, () => "再等同样长的时间"],
  [/^Tell the model that the check/, () => "告诉模型检查无法结束"],
  [/^Yes: send the failure/, () => "是：把失败信息发给模型"],
  [/^No: go on, and do not ask/, () => "否：继续，且不再询问"],
  [/^Stop here, and send nothing/, () => "到此为止，不发送任何内容"],
  [/^Ignore this reply/, () => "忽略这个回复"],
  [/^Pause it/, () => "暂停，稍后恢复"],
  [/^Give it up, and leave/, () => "放弃，文件保持现状"],
  [/^Give up its plan/, () => "放弃它的计划"],
  [/^Go on with it/, () => "继续做"],
];

export function translated(sentence) {
  const [pattern, inChinese] = (chinese && SENTENCES.find(([pattern]) => pattern.test(sentence))) || [];
  return pattern ? inChinese(sentence.match(pattern)[1]) : noted(sentence);
}

/** Say why a request has failed. */
export function report(error) {
  toast(error instanceof Refusal ? translated(error.message) : t("dwch does not answer.", "dwch 没有响应。"));
}
