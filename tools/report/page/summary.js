// The top of the page: whose heap it is, the verdict, the totals and the notes.
import {byId, element} from './dom.js';
import {growthText, nameOf, noteOf, sparkline, stackOf} from './rows.js';
import {timeText} from './units.js';

/** @param {Suspect} site */
function suspect(site) {
  const {leak} = site;
  return element('div', 'suspect',
    element('div', '',
      element('p', '', element('strong', leak.verdict, leak.verdict), ' ', nameOf(site)),
      element('p', 'muted', `${site.live} live; ${growthText(leak)}`)),
    sparkline(leak),
    element('details', '', element('summary', 'muted', 'Stack'), stackOf(site)));
}

/** @param {Verdict} verdict */
function showVerdict(verdict) {
  byId('verdict').dataset.answer = verdict.answer;
  byId('verdict').classList.toggle('alarm', verdict.alarm);
  byId('sentence').textContent = verdict.sentence;
  if (verdict.outside) {
    byId('suspects').append(element('p', '', verdict.outside));
  }
  byId('suspects').append(...verdict.suspects.map(suspect));
  if (verdict.more_suspects > 0) {
    byId('suspects').append(element('p', 'muted', `The table of sites has ${verdict.more_suspects} more.`));
  }
}

/** @param {PageData} data */
export function showSummary({subjects, parts, notes, verdict}) {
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
  showVerdict(verdict);
}
