import { z } from 'zod';
import { defaulted, fields, optional, required } from './structure';
import { choice, flag, name, text } from './values';

const range = {
  start: optional(name, 'The start of the first window.'),
  end: optional(name, 'The end of the last window, which is not included.'),
  every: optional(name, 'The length of a window, such as `1 day`: hours, days, weeks or months.'),
  stop_on_failure: defaulted(flag, true, 'Whether a failed window stops the later ones.'),
};

const listedWindow = fields({
  start: required(name, 'The start of the window.'),
  end: required(name, 'The end of the window, which is not included.'),
  label: optional(text, 'The name of the window in the evidence.'),
});

const COLUMN = 'The column that places a row in a window.';

export const execution = fields({
  preferred: optional(
    choice('available_now', 'continuous', 'event_driven', 'scheduled'),
    'How it should run. `available_now` makes a bounded stream resume where it stopped.',
  ),
  freshness: optional(choice('batch', 'near_real_time', 'real_time'), 'How fresh the data should be.'),
  latency_target: optional(text, 'The delay to aim for.'),
  fallback: optional(
    choice('batch_incremental', 'fail', 'review_required', 'scheduled'),
    'What to do if `preferred` is not available.',
  ),
  window: optional(
    fields({
      column: required(name, COLUMN),
      windows: optional(z.array(listedWindow), 'The windows, in place of `start`, `end` and `every`.'),
      ...range,
    }),
    'A backfill, one window at a time.',
  ),
  catchup: optional(
    fields({ enabled: defaulted(flag, false, 'Whether to catch up.'), column: optional(name, COLUMN), ...range }),
    'A backfill that can be switched on and off.',
  ),
});

const LABEL = "A name for other platforms' artifacts.";

export const naming = fields({
  policy: optional(choice('caf_default', 'custom'), 'How other platforms derive names.'),
  display_name: optional(text, LABEL),
  logical_name: optional(text, LABEL),
  slug: optional(text, LABEL),
  contract_basename: optional(text, LABEL),
  bundle_name: optional(text, LABEL),
  job_name: optional(text, LABEL),
  task_key: optional(text, LABEL),
  artifact_prefix: optional(text, LABEL),
  preserve_target_identifiers: optional(flag, "Whether other platforms keep the target's names as they are."),
});
