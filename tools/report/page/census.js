// What a census found to hold the heap: its rows, tree, class loaders and classes. Also the change by holder.
import {CensusTree} from './census_tree.js';
import {fold} from './controls.js';
import {byId, element} from './dom.js';
import {showGrid} from './grid.js';
import {linksOf, noteOf} from './rows.js';
import {digest} from './state.js';

const FIRST_CHANGES = 10, FIRST_KEEPERS = 3;

/**
 * @param {PathLine} line
 * @param {Node[]} controls
 */
function pathLine({figure, aside, brief, path, holder, remarks}, ...controls) {
  const code = (/** @type {string[]} */ links) =>
    element('code', '', ...linksOf(links, links.lastIndexOf(holder)));
  const whole = path ? [fold(digest(figure, ...path), 'Whole path', () => [code(path)])] : [];
  return element('div', 'holder', element('strong', '', figure), element('span', 'muted', aside),
    element('div', '', code(brief), ...remarks.map(remark => element('p', 'muted', remark)), ...whole), ...controls);
}

/**
 * @param {string} name the same in every report
 * @param {string} title
 * @param {() => Node[]} content
 */
function folded(name, title, content) {
  const details = fold(digest(name), title, content);
  details.className = 'folded';
  return details;
}

/**
 * @param {string} name
 * @param {CensusRows} rows
 * @param {CensusTree} tree
 */
function rowLines(name, {first, more, other}, tree) {
  const lineOf = (/** @type {PathLine & {node: number}} */ row) => {
    const finder = element('button', '', 'Zoom');
    finder.title = 'Find it in the tree';
    finder.onclick = () => tree.find(row.node);
    return pathLine(row, finder);
  };
  const rest = `${other} in lighter holders`;
  if (more.length) {
    const title = `${other ? rest : 'Lighter holders'}; show ${more.length}`;
    return [...first.map(lineOf), folded(name, title, () => more.map(lineOf))];
  }
  return [...first.map(lineOf), ...(other ? [element('p', 'muted folded', rest)] : [])];
}

/** @param {LoaderClass} loaders */
function loaderBlock({class: name, count, classes, keepers}) {
  const lines = keepers.map(keeper => pathLine(keeper)), more = lines.slice(FIRST_KEEPERS);
  return element('div', 'loaders',
    element('p', '', `${count} `, element('code', '', name), `, with ${classes} classes`),
    ...lines.slice(0, FIRST_KEEPERS), ...(more.length ? [folded(name, `${more.length} more`, () => more)] : []));
}

/** @param {LoaderClass[]} loaders */
function showLoaders(loaders) {
  const others = loaders.filter(({notable}) => !notable), title = 'Single loaders, and those of reflection';
  byId('census-loaders').hidden = !loaders.length;
  byId('census-loaders').append(...loaders.filter(({notable}) => notable).map(loaderBlock),
    ...(others.length ? [folded('loaders', title, () => others.map(loaderBlock))] : []));
}

/** @param {Census['classes']} classes */
function showClasses(classes) {
  const columns = ['Class', 'Bytes', 'Share', 'Objects'].map((title, i) => ({title, text: i === 0}));
  const rows = classes.map(([name, ...figures]) => [element('code', '', name), ...figures]);
  showGrid(byId('census-classes'), columns, rows, `Show the heaviest ${classes.length}`);
}

/** @param {Note[]} notes */
function noteLines(notes) {
  return notes.map(note => element('p', 'muted', ...noteOf(note)));
}

/**
 * Returns the tree, which a change of theme must paint again.
 * @param {Census} census
 */
export function showCensus({sentence, notes, strong, soft, tree: paths, loaders, classes}) {
  byId('census').hidden = false;
  byId('census-caption').append(element('p', 'muted', sentence), ...noteLines(notes));
  const tree = new CensusTree(paths, new Set([...strong.first, ...strong.more].map(row => row.node)));
  byId('census-rows').append(...rowLines('strong', strong, tree));
  byId('census-soft').hidden = !soft.first.length && !soft.other;
  byId('census-soft').append(...rowLines('soft', soft, tree));
  showLoaders(loaders);
  showClasses(classes);
  return tree;
}

/** @param {Growth} growth */
export function showGrowth({sentence, notes, rows}) {
  const lines = rows.map(row => pathLine(row)), more = lines.slice(FIRST_CHANGES);
  byId('growth').append(element('p', 'muted', sentence), ...noteLines(notes), ...lines.slice(0, FIRST_CHANGES),
    ...(more.length ? [folded('growth', `${more.length} more`, () => more)] : []));
  byId('growth').hidden = false;
}
