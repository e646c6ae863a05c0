// The top of the page: whose heap it is, the verdict, the totals and the notes.
import {byId, element} from './dom.js';
import {growthText, nameOf, sparkline, stackOf} from './rows.js';
import {bytesText, estimateText, sizeText, timeText} from './units.js';

const SUSPECTS_SHOWN = 3;

/** @type {[string, (totals: Record<string, number>) => string][]} */
const FIGURES = [
  ['Live', totals => bytesText(totals, 'live')],
  ['Young', totals => bytesText(totals, 'young')],
  ['Allocated', totals => bytesText(totals, 'alloc')],
  ['Heap in use', totals => `${sizeText(totals.heap_used_bytes)} of ${sizeText(totals.heap_max_bytes)}`],
  ['GC pauses, last 10 s', totals => totals.gc_pauses > 0 ? `${totals.gc_pause_permille / 10}%` : '–'],
];

/** @param {Row} leak */
function suspect(leak) {
  return element('div', 'suspect',
    element('div', '',
      element('p', '', element('strong', leak.verdict, leak.verdict), ' ', nameOf(leak)),
      element('p', 'muted', `${estimateText(leak.live_bytes, leak.live_bytes_error)} live; ${growthText(leak)}`)),
    sparkline(leak),
    element('details', '', element('summary', 'muted', 'Stack'), stackOf(leak)));
}

/** @param {PageData} data */
function showVerdict({verdict, findings}) {
  byId('verdict').dataset.answer = verdict.answer;
  byId('verdict').classList.toggle('alarm', Boolean(verdict.pressure));
  byId('sentence').textContent = verdict.sentence;
  if (verdict.outside_heap) {
    byId('suspects').append(element('p', '', verdict.outside_heap.advice));
  }
  const leaks = findings && verdict.answer !== 'none' ? findings.leaks : [];
  const suspects = leaks.filter(leak => verdict.answer === 'growing'
    ? leak.verdict === 'growing'
    : leak.verdict === 'unknown' && leak.bytes_per_hour > leak.bytes_per_hour_error);
  byId('suspects').append(...suspects.slice(0, SUSPECTS_SHOWN).map(suspect));
  if (suspects.length > SUSPECTS_SHOWN) {
    byId('suspects').append(element('p', 'muted', `The table of sites has ${suspects.length - SUSPECTS_SHOWN} more.`));
  }
}

/** @param {PageData} data */
export function showSummary(data) {
  const {subjects} = data;
  const {parts} = subjects[0];
  const names = [...new Set(subjects.map(subject => subject.jvm.name))].join(' → ');
  const name = parts ? `${parts.length} JVMs${names && ` of ${names}`}` : names;
  document.title = `${name} · heapsample`;
  byId('name').textContent = name;
  subjects.filter(subject => !subject.parts).forEach(({jvm}, i) => {
    const side = data.changes ? ['Old: ', 'New: '][i] : '';
    byId('subjects').append(
      element('p', '', `${side}pid ${jvm.pid} · Java ${jvm.java_version} · ${jvm.state} · ${timeText(jvm.time_ms)}`));
  });
  // A note's further lines are indented.
  byId('notes').append(...data.notes.split(/\n(?! )/).filter(Boolean).map(note => element('li', '', note)));
  for (const [title, text] of FIGURES) {
    const values = subjects.map(subject => text(subject.totals)).join(' → ');
    byId('figures').append(element('div', '', element('dt', 'muted', title), element('dd', '', values)));
  }
  showVerdict(data);
}
