// The flame graph's controls: zoom, search, inversion, keys and tooltips. With two subjects, colour shows the change.
import {FlameCanvas} from './canvas.js';
import {byId, choice, element, hideTooltip, inputById, showTooltip, swatch} from './dom.js';
import {Forest} from './tree.js';
import {changeText, estimateText, shareText, trendOf} from './units.js';

/** @typedef {import('./tree.js').Branch} Branch */
/** @typedef {import('./canvas.js').Box} Box */

const JDK_FRAME = /^(java|javax|jdk|sun|com\.sun)\./;
const FRAME_KEY = {'--frame-own': 'application', '--frame-jdk': 'JDK', '--frame-class': 'allocated class'};
const CHANGE_KEY = {'--frame-grew': 'grew', '--frame-shrank': 'shrank', '--frame-jdk': 'within the error'};

export class Flame {
  /** @param {PageData} data */
  constructor({subjects, stacks}) {
    this.stacks = stacks;
    this.compares = subjects.length > 1;
    this.surface = new FlameCanvas();
    this.forest = new Forest(stacks, {metric: 'live', inverted: false, lines: false});
    this.focus = this.forest.root;
    /** @type {boolean[]} by name */
    this.matches = [];
    /** @type {Box | undefined} */
    this.selected = undefined;
    /** @type {WeakMap<Branch, string>} */
    this.colours = new WeakMap();

    // Lines move between builds.
    inputById('flame-lines').checked = !this.compares;
    byId('flame-key').append(...Object.entries(this.compares ? CHANGE_KEY : FRAME_KEY)
      .map(([colour, meaning]) => element('span', '', swatch(colour), meaning)),
    this.compares ? 'Width is old and new bytes together.' : '');
    this.listen();
    const anyLive = subjects.some(subject => subject.any_live);
    choice('flame', anyLive ? ['live', 'alloc'] : ['alloc', 'live'], metric => this.rebuild(metric));
  }

  listen() {
    const {canvas} = this.surface;
    byId('flame-inverted').onchange = byId('flame-lines').onchange = () => this.rebuild(this.forest.metric);
    byId('flame-reset').onclick = () => this.zoom(this.forest.root);
    byId('flame-search').oninput = () => this.search();
    canvas.onpointermove = event => this.select(this.surface.boxAt(event), event);
    canvas.onpointerleave = canvas.onblur = () => this.select();
    canvas.onkeydown = event => this.press(event);
    canvas.onclick = event => {
      const box = this.surface.boxAt(event);
      if (box) {
        this.zoom(box.branch);
      }
    };
    this.surface.window.onscroll = () => this.paint();
    addEventListener('resize', () => this.zoom(this.focus));
  }

  /** @param {import('./tree.js').Metric} metric */
  rebuild(metric) {
    const inverted = inputById('flame-inverted').checked, lines = inputById('flame-lines').checked;
    this.forest = new Forest(this.stacks, {metric, inverted, lines});
    this.zoom(this.forest.root);
  }

  /** @param {Branch} branch */
  zoom(branch) {
    this.focus = branch;
    this.surface.layOut(this.forest, branch);
    if (this.surface.rows.length) {
      this.surface.reveal(this.surface.rows[branch.depth][0]);
    }
    inputById('flame-reset').disabled = !branch.parent;
    this.selected = undefined;
    hideTooltip();
    this.search();
  }

  /** Marks the frames that hold the search text, and says what is shown. */
  search() {
    const {forest, focus} = this, text = inputById('flame-search').value.toLowerCase();
    this.matches = forest.names.map((name, id) => id > 0 && text !== '' && name.toLowerCase().includes(text));
    let status = `${forest.names[focus.name]}: ${this.describe(focus.leaves)}`;
    if (text) {
      const found = forest.leavesWith(focus.leaves, this.matches);
      status += found.length ? ` · Matches: ${this.describe(found)}` : ' · No frame matches';
    }
    byId('flame-status').textContent =
      focus.bytes > 0 ? status : `No samples are ${forest.metric === 'live' ? 'live' : 'in the totals'}.`;
    this.paint();
  }

  /**
   * Finds a row of a table in the graph.
   * @param {Row} row
   */
  find(row) {
    inputById('flame-search').value = inputById('flame-lines').checked ? row.site : row.site.replace(/:\d+$/, '');
    this.zoom(this.forest.root);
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

  paint() {
    this.surface.paint(branch => {
      const colour = this.colours.get(branch) || this.colourOf(branch);
      this.colours.set(branch, colour);
      return {
        name: this.forest.names[branch.name],
        colour: this.matches[branch.name] ? '--frame-match' : colour,
        faint: branch.depth < this.focus.depth,
      };
    }, this.selected);
  }

  /**
   * @param {Box} [box]
   * @param {{x: number, y: number}} [at] the pointer
   */
  select(box, at) {
    if (box) {
      const {x, y} = at || this.surface.reveal(box);
      showTooltip(x, y, [element('code', '', this.forest.names[box.branch.name]), this.describe(box.branch.leaves)]);
    } else {
      hideTooltip();
    }
    if (box !== this.selected) {
      this.selected = box;
      this.paint();
    }
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (!this.surface.rows.length) {
      return;
    }
    const from = this.selected || this.surface.rows[this.focus.depth][0];
    const {branch} = from, {rows} = this.surface, row = rows[branch.depth];
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowLeft: () => this.select(row[row.indexOf(from) - 1] || from),
      ArrowRight: () => this.select(row[row.indexOf(from) + 1] || from),
      ArrowUp: () => this.select((rows[branch.depth - 1] || []).find(box => box.branch === branch.parent) || from),
      ArrowDown: () => this.select((rows[branch.depth + 1] || []).find(box => box.branch.parent === branch) || from),
      Enter: () => this.zoom(branch),
      Escape: () => this.zoom(this.forest.root),
    };
    if (event.key in actions) {
      event.preventDefault();
      actions[event.key]();
    }
  }
}
