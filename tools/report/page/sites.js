// The columns of the three tables: sites, garbage and changes.
import {byId, choice, element} from './dom.js';
import {growthText, keyOf, rateText, sparkline} from './rows.js';
import {Table} from './table.js';
import {bytesText, changeText, countText, durationText, sizeText, trendOf} from './units.js';

/** @typedef {import('./table.js').Column} Column */
/** @typedef {import('./flame.js').Flame} Flame */

const VERDICTS = ['growing', 'unknown', 'plateau', 'churn'];

/**
 * @param {string} title
 * @param {string} name
 * @returns {Column}
 */
function bytesColumn(title, name) {
  // Without a sample or an error, nothing is known.
  const known = (/** @type {Row} */ row) => row[`${name}_samples`] > 0 || row[`${name}_bytes_error`] > 0;
  return {title, value: row => row[`${name}_bytes`], cell: row => known(row) ? bytesText(row, name) : '–'};
}

/**
 * A number that means nothing in a row without samples.
 * @param {string} title
 * @param {string} key
 * @param {(value: number) => string} text
 * @param {string} samples
 * @returns {Column}
 */
function plainColumn(title, key, text, samples) {
  return {title, value: row => row[samples] ? row[key] : -1, cell: row => row[samples] ? text(row[key]) : '–'};
}

/** @param {string} verdict */
function badge(verdict) {
  return element('span', verdict, verdict === 'noise' ? 'within the error' : verdict);
}

/**
 * @param {Flame} flame
 * @param {Row} row
 */
function finder(flame, row) {
  const button = element('button', '', 'Find in the flame graph');
  button.onclick = () => flame.find(row);
  return button;
}

/**
 * @param {Findings} findings
 * @param {Flame} flame
 * @param {number} [jvms] how many are merged
 */
export function showSites({sites, leaks}, flame, jvms) {
  // With --app, several verdicts may share a name. The gravest comes first, and stands for all.
  const judged = new Map([...leaks].reverse().map(leak => [keyOf(leak), leak]));
  const rows = sites.map(row => ({...row, leak: judged.get(keyOf(row))}));
  const rank = (/** @type {Row} */ row) => row.leak ? VERDICTS.indexOf(row.leak.verdict) : VERDICTS.length;
  const rises = (/** @type {Row} */ row) => rank(row) === 0 ||
    (rank(row) === 1 && row.leak.bytes_per_hour > row.leak.bytes_per_hour_error);
  const verdict = (/** @type {Row} */ leak) =>
    jvms ? element('span', leak.verdict, `${leak.verdict} in ${leak.jvms} of ${jvms}`) : badge(leak.verdict);
  const table = new Table(byId('sites'), [
    bytesColumn('Live', 'live'),
    {title: 'Verdict', text: true, value: rank, cell: ({leak}) => leak ? verdict(leak) : '–'},
    {
      title: 'Rate',
      value: row => rises(row) ? row.leak.bytes_per_hour : 0,
      cell: row => rises(row) ? rateText(row.leak) : '–',
    },
    plainColumn('Objects', 'live_objects', countText, 'live_samples'),
    plainColumn('Age', 'age_ms', durationText, 'live_samples'),
    plainColumn('Young', 'young_bytes', sizeText, 'young_samples'),
    bytesColumn('Allocated', 'alloc'),
  ], row => [finder(flame, row), ...(row.leak ? [sparkline(row.leak), growthText(row.leak)] : [])]);
  table.show(rows.sort((a, b) => Number(rank(b) === 0) - Number(rank(a) === 0)));
}

/**
 * @param {Findings} findings
 * @param {Flame} flame
 */
export function showGarbage({garbage}, flame) {
  const table = new Table(byId('garbage'), [
    bytesColumn('Garbage', 'garbage'),
    plainColumn('Samples', 'garbage_samples', countText, 'garbage_samples'),
    plainColumn('Lived', 'lifetime_ms', durationText, 'garbage_samples'),
  ], row => [finder(flame, row)]);
  choice('garbage', ['frequent', 'recent'], store => table.show(garbage[store]));
}

/**
 * @param {Row[]} changes
 * @param {Flame} flame
 */
export function showChanges(changes, flame) {
  const trend = (/** @type {Row} */ row) => trendOf(row.live_bytes_change, row.live_bytes_change_error);
  const table = new Table(byId('sites'), [
    {
      title: 'Change',
      value: row => row.live_bytes_change,
      cell: row => element('span', trend(row), changeText(row.live_bytes_change, row.live_bytes_change_error)),
    },
    {
      title: 'Verdict',
      text: true,
      value: trend,
      cell: row => badge(trend(row)),
    },
    bytesColumn('Old live', 'old_live'),
    bytesColumn('New live', 'new_live'),
  ], row => [finder(flame, row),
    row.moved ? `Lines have moved, so it is matched by method${row.summed ? ', and sums all its lines' : ''}.` : '']);
  table.show(changes);
}
