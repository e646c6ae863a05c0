// The top of the page: whose heap it is, the verdict and its findings, the totals and the notes.
import {byId, element} from './dom.js';
import {changeCard, findingCards} from './findings.js';
import {noteOf} from './rows.js';
import {timeText} from './units.js';

/** @typedef {import('./flame.js').Flame} Flame */

/**
 * @param {Verdict} verdict
 * @param {Flame} [flame]
 */
function showVerdict(verdict, flame) {
  byId('verdict').dataset.answer = verdict.answer;
  byId('verdict').classList.toggle('alarm', verdict.alarm);
  byId('sentence').textContent = verdict.sentence;
  byId('findings').append(...findingCards(verdict.findings || [], flame));
  if (verdict.changes && flame) {
    byId('findings').append(...verdict.changes.map(changes => changeCard(changes, flame)));
  }
  if (verdict.outside) {
    byId('findings').append(element('p', '', verdict.outside));
  }
}

/**
 * @param {PageData} data
 * @param {Flame} [flame]
 */
export function showSummary({subjects, parts, notes, verdict}, flame) {
  const names = [...new Set(subjects.map(subject => subject.name))].join(' → ');
  const name = parts ? `${parts.length} JVMs${names && ` of ${names}`}` : names;
  document.title = `${name} · heapsample`;
  byId('name').textContent = name;
  (parts ? [] : subjects).forEach((jvm, i) => {
    const side = subjects.length > 1 ? ['Old: ', 'New: '][i] : '';
    byId('subjects').append(
      element('p', '', `${side}pid ${jvm.pid} · Java ${jvm.java_version} · ${jvm.state} · ${timeText(jvm.time_ms)}`));
  });
  byId('notes').append(...notes.map(note => element('li', '', ...noteOf(note))));
  for (const title of Object.keys(subjects[0].figures)) {
    const values = subjects.map(subject => subject.figures[title]).join(' → ');
    byId('figures').append(element('div', '', element('dt', 'muted', title), element('dd', '', values)));
  }
  showVerdict(verdict, flame);
}
