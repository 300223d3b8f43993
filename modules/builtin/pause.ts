import { formatLocalTime, wholeSeconds } from '../../module_utils/builtin/times.ts';
import { defineModule } from '../../module_utils/module.ts';
import { floatRepr } from '../../module_utils/python/repr.ts';

export default defineModule({
  name: 'pause',
  spec: {
    seconds: { type: 'float' },
    minutes: { type: 'float' },
    prompt: { type: 'str' },
    echo: { type: 'bool', default: true },
  },
  mutuallyExclusive: [['minutes', 'seconds']],
  checkMode: 'full',
  async run({ seconds, minutes, prompt, echo }, context) {
    const started = context.clock.now();
    const duration = minutes === undefined ? seconds : minutes * 60;
    let answer: string | undefined;
    if (duration === undefined) {
      answer = await context.prompt(prompt ?? 'Press enter to continue, Ctrl+C to interrupt', { echo });
      if (answer === undefined) context.warn('Not waiting for response to prompt as stdin is not interactive');
      else if (!echo) context.secret(answer);
    } else {
      context.progress({ reason: prompt ?? `pausing for ${duration} seconds` });
      await context.clock.sleep(Math.max(duration, 0) * 1000, context.signal);
    }
    const stopped = context.clock.now();
    const [unit, length] = seconds === undefined ? (['minutes', 60_000] as const) : (['seconds', 1000] as const);
    const amount = Math.round(((stopped - started) / length) * 100) / 100;
    return {
      changed: false,
      rc: 0,
      stdout: `Paused for ${floatRepr(amount)} ${unit}`,
      stderr: '',
      start: formatLocalTime(started),
      stop: formatLocalTime(stopped),
      delta: wholeSeconds(stopped - started),
      echo,
      user_input: answer ?? '',
    };
  },
});
