// Written by `dwch connect dsh`. It puts each prompt, tool call and stop to `dwch hook`, and refuses if that fails.
import { execFile } from 'node:child_process'
import { randomUUID } from 'node:crypto'

export const name = 'dwch-gates'

const isText = block => block.type === 'text'
const textOf = blocks => blocks.filter(isText).map(block => block.text).join('\n')
const block = text => ({ type: 'text', text })
const message = text => ({ id: randomUUID(), role: 'user', content: [block(text)], source: { kind: name } })
const COUNTS = { uncached: 'inputTokens', cache_read: 'cacheReadTokens', cache_write: 'cacheWriteTokens', output: 'outputTokens' }

export function apply(ctx, { command, args, env = {}, timeoutMs, stopTimeoutMs }) {
  const turns = new WeakMap() // by session: what the model has said and spent since it last tried to stop
  const steered = new WeakMap() // by agent: the turn in which it was sent back to work
  const refused = new WeakSet() // the calls that dwch denied
  const started = new WeakSet() // the calls that nobody denied

  const hook = (event, agent, fields, { signal, timeout = timeoutMs } = {}) => new Promise(resolve => {
    const { id = '', cwd: root = process.cwd(), delegationDepth } = agent?.session.header ?? {}
    const cwd = (agent && ctx.get('workingDirectory')?.get(agent.session)) ?? root
    const input = { hook_event_name: event, session_id: id, agent_id: delegationDepth ? id : '', cwd, ...fields }
    const options = {
      cwd: root, signal, timeout, maxBuffer: 2 ** 28, windowsHide: true,
      env: { ...process.env, ...env, CLAUDE_PROJECT_DIR: root, DWCH_HOST_PID: String(process.pid) },
    }
    const child = execFile(command, args, options, (error, stdout, stderr) => {
      if (error) return resolve({ failed: stderr?.trim() || `dwch refuses, as its hook failed: ${error.message}` })
      try {
        const answer = JSON.parse(stdout.trim() || '{}')
        if (answer.systemMessage) console.error(answer.systemMessage)
        resolve({ ...answer, ...answer.hookSpecificOutput })
      } catch {
        resolve({ failed: 'dwch refuses, as its hook did not answer in JSON' })
      }
    })
    child.stdin?.on('error', () => {}).end(JSON.stringify(input))
  })
  const call = exec => ({ tool_name: exec.name, tool_input: exec.arguments, tool_use_id: exec.callId })

  ctx.on('session/event', (session, { type, data }) => {
    if (type !== 'assistant/message') return
    const turn = turns.get(session) ?? { texts: [] }
    turn.texts.push(textOf(data.message.content))
    for (const [ours, theirs] of data.usage ? Object.entries(COUNTS) : []) {
      turn.usage = { ...turn.usage, [ours]: (turn.usage?.[ours] ?? 0) + (data.usage[theirs] ?? 0) }
    }
    turns.set(session, turn)
  })

  ctx.on('agent/pre-step', async ({ agent, messages, signal }, next) => {
    const typed = messages.filter(each => each.source.kind === 'user')
    if (!typed.length) return next()
    const prompt = textOf(typed.flatMap(each => each.content))
    const answer = await hook('UserPromptSubmit', agent, { prompt, replaces_prompt: true }, { signal })
    if (answer.failed) throw new Error(answer.failed)
    const step = await next()
    if (step.kind !== 'enter') return step
    const masked = each => {
      if (!answer.updatedPrompt || each.source.kind !== 'user') return each
      const text = each.id === typed[0].id ? answer.updatedPrompt : '(see above)'
      return { ...each, content: [block(text), ...each.content.filter(part => !isText(part))] }
    }
    const added = answer.additionalContext ? [message(answer.additionalContext)] : []
    return { ...step, messages: [...step.messages.map(masked), ...added] }
  })

  ctx.on('tools/pre-execute', async (exec, next) => {
    const answer = await hook('PreToolUse', exec.agent, call(exec), { signal: exec.signal })
    const { failed, permissionDecision: kind, permissionDecisionReason: reason } = answer
    if (kind === 'deny') refused.add(exec)
    if (failed || kind === 'deny') return { kind: 'deny', reason: failed ?? reason }
    const others = await next() // a question must not take the place of another plugin's refusal
    return kind === 'ask' && (others.kind === 'allow' || others.kind === 'ask') ? { kind, reason } : others
  })

  ctx.on('tools/execute', (exec, next) => {
    started.add(exec)
    return next()
  })

  // It gets no signal: what a cancelled shell has changed must be examined too.
  ctx.on('tools/post-execute', async (exec, result, next) => {
    if (!started.has(exec)) {
      if (!refused.has(exec)) await hook('PermissionDenied', exec.agent, call(exec))
      return next()
    }
    const event = result.isError ? 'PostToolUseFailure' : 'PostToolUse'
    const output = textOf(result.content)
    const still_running = Boolean(result.value?.jobId)
    const answer = await hook(event, exec.agent, { ...call(exec), tool_response: output, still_running })
    if (answer.failed) return { kind: 'block', feedback: [block(answer.failed)] }
    const shown = answer.updatedToolOutput ?? output
    if (answer.decision === 'block') return { kind: 'block', feedback: [block(`${shown}\n\n${answer.reason}`)] }
    // DSH would go on to save all matches in a file for the model, with those that dwch has not seen.
    const isCutSearch = exec.name === 'grep' && /^Found \d+ of \d+/.test(output)
    if (shown === output && !isCutSearch) return next()
    return { kind: 'accept', content: [block(shown), ...result.content.filter(each => !isText(each))] }
  })

  ctx.on('agent/turn-stopping', async ({ agent, turn, signal }) => {
    const { texts = [], usage } = turns.get(agent.session) ?? {}
    turns.delete(agent.session)
    const again = steered.get(agent) === turn
    const fields = { stop_hook_active: again, last_assistant_message: texts.filter(Boolean).join('\n\n'), usage }
    const answer = await hook('Stop', agent, fields, { signal, timeout: stopTimeoutMs })
    if (answer.failed && again) throw new Error(answer.failed)
    if (!answer.failed && answer.decision !== 'block') return
    steered.set(agent, turn)
    agent.steer(message(answer.failed ?? answer.reason))
  })

  ctx.provide(name, true) // last: DSH's agent loop waits for this, and so never works without the guards
}
