// The flame graph's controls: search, inversion and tooltips. With two subjects, colour shows the change.
import {byId, choice, element, inputById, swatch} from './dom.js';
import {Forest} from './tree.js';
import {changeText, estimateText, shareText, trendOf} from './units.js';
import {Zoom} from './zoom.js';

/** @typedef {import('./tree.js').Branch} Branch */

const JDK_FRAME = /^(java|javax|jdk|sun|com\.sun)\./;
const FRAME_KEY = {'--frame-own': 'application', '--frame-jdk': 'JDK', '--frame-class': 'allocated class'};
const CHANGE_KEY = {'--frame-grew': 'grew', '--frame-shrank': 'shrank', '--frame-jdk': 'within the error'};

export class Flame {
  /**
   * @param {Subject[]} subjects
   * @param {Stacks} stacks
   */
  constructor(subjects, stacks) {
    this.stacks = stacks;
    this.compares = subjects.length > 1;
    this.forest = new Forest(stacks, {metric: 'live', inverted: false, lines: false});
    /** @type {boolean[]} by name */
    this.matches = [];
    /** @type {WeakMap<Branch, string>} */
    this.colours = new WeakMap();
    /** @type {Zoom<Branch>} */
    this.view = new Zoom('flame', {
      root: () => this.forest.root,
      childrenOf: branch => this.forest.childrenOf(branch),
      lookOf: branch => this.lookOf(branch),
      tooltipOf: branch => [element('code', '', this.forest.names[branch.name]), this.describe(branch.leaves)],
      zoomed: () => this.search(),
    });

    // Lines move between builds.
    inputById('flame-lines').checked = !this.compares;
    byId('flame-key').append(...Object.entries(this.compares ? CHANGE_KEY : FRAME_KEY)
      .map(([colour, meaning]) => element('span', '', swatch(colour), meaning)),
    this.compares ? 'Width is old and new bytes together.' : '');
    byId('flame-inverted').onchange = byId('flame-lines').onchange = () => this.rebuild(this.forest.metric);
    byId('flame-search').oninput = () => {
      this.search();
      this.view.paint();
    };
    const anyLive = subjects.some(subject => subject.any_live);
    choice('flame', anyLive ? ['live', 'alloc'] : ['alloc', 'live'], metric => this.rebuild(metric));
  }

  /** @param {import('./tree.js').Metric} metric */
  rebuild(metric) {
    const inverted = inputById('flame-inverted').checked, lines = inputById('flame-lines').checked;
    this.forest = new Forest(this.stacks, {metric, inverted, lines});
    this.view.zoom(this.forest.root);
  }

  /** Marks the frames that hold the search text, and says what is shown. */
  search() {
    const {forest, view: {focus}} = this, text = inputById('flame-search').value.toLowerCase();
    this.matches = forest.names.map((name, id) => id > 0 && text !== '' && name.toLowerCase().includes(text));
    let status = `${forest.names[focus.name]}: ${this.describe(focus.leaves)}`;
    if (text) {
      const found = forest.leavesWith(focus.leaves, this.matches);
      status += found.length ? ` · Matches: ${this.describe(found)}` : ' · No frame matches';
    }
    byId('flame-status').textContent =
      focus.bytes > 0 ? status : `No samples are ${forest.metric === 'live' ? 'live' : 'in the totals'}.`;
  }

  /**
   * Finds a row of a table in the graph.
   * @param {Row} row
   */
  find(row) {
    inputById('flame-search').value = inputById('flame-lines').checked ? row.site : row.site.replace(/:\d+$/, '');
    this.view.zoom(this.forest.root);
    byId('flames').scrollIntoView();
    byId('flame-search').focus();
  }

  /** @param {Leaf[]} leaves */
  describe(leaves) {
    const sums = this.forest.measure(leaves), metric = this.forest.metric === 'live' ? 'live' : 'allocated';
    const sizes = `${sums.map(sum => estimateText(sum.bytes, sum.error, sum.samples)).join(' → ')} ${metric}`;
    if (!this.compares) {
      return `${sizes} (${shareText(sums[0].bytes, this.forest.root.bytes)})`;
    }
    const {bytes, error} = this.forest.change(leaves);
    return `${sizes} (${changeText(bytes, error)}${trendOf(bytes, error) === 'noise' ? ', within the error' : ''})`;
  }

  /** @param {Branch} branch */
  colourOf(branch) {
    if (this.compares) {
      const {bytes, error} = this.forest.change(branch.leaves), trend = trendOf(bytes, error);
      return trend === 'noise' ? '--frame-jdk' : `--frame-${trend}`;
    }
    const plain = !branch.parent || JDK_FRAME.test(this.forest.names[branch.name]);
    return branch.isClass ? '--frame-class' : plain ? '--frame-jdk' : '--frame-own';
  }

  /** @param {Branch} branch */
  lookOf(branch) {
    const colour = this.colours.get(branch) || this.colourOf(branch);
    this.colours.set(branch, colour);
    return {name: this.forest.names[branch.name], colour: this.matches[branch.name] ? '--frame-match' : colour};
  }
}
