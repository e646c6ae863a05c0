// A tree of boxes on a canvas that the pointer and the keys move about in and zoom: the stacks, or a census's holders.
import {FlameCanvas} from './canvas.js';
import {byId, hideTooltip, inputById, showTooltip} from './dom.js';

/**
 * What is drawn.
 * @template Item
 * @typedef {object} Graph
 * @property {() => Item} root
 * @property {(item: Item) => Item[]} childrenOf the largest first
 * @property {(item: Item) => {name: string, colour: string}} lookOf `colour` names a CSS variable
 * @property {(item: Item) => (Node | string)[]} tooltipOf
 * @property {(focus: Item) => void} zoomed
 */

/** @template {{depth: number, bytes: number, parent?: Item}} Item */
export class Zoom {
  /**
   * @param {string} id of the canvas. Its window, its extent and its reset button have ids that start with this
   * @param {Graph<Item>} graph
   */
  constructor(id, graph) {
    this.graph = graph;
    this.reset = inputById(`${id}-reset`);
    /** @type {FlameCanvas<Item>} */
    this.surface = new FlameCanvas(id);
    this.focus = graph.root();
    /** @type {import('./canvas.js').Box<Item> | undefined} */
    this.selected = undefined;

    const canvas = byId(id);
    this.reset.onclick = () => this.zoom(graph.root());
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

  /** @param {Item} branch */
  zoom(branch) {
    this.focus = branch;
    this.surface.layOut(this.graph.childrenOf, branch);
    if (this.surface.rows.length) {
      this.surface.reveal(this.surface.rows[branch.depth][0]);
    }
    this.reset.disabled = !branch.parent;
    this.selected = undefined;
    hideTooltip();
    this.graph.zoomed(branch);
    this.paint();
  }

  paint() {
    this.surface.paint(branch => ({...this.graph.lookOf(branch), faint: branch.depth < this.focus.depth}),
      this.selected);
  }

  /**
   * @param {import('./canvas.js').Box<Item>} [box]
   * @param {{x: number, y: number}} [at] the pointer
   */
  select(box, at) {
    if (box) {
      const {x, y} = at || this.surface.reveal(box);
      showTooltip(x, y, this.graph.tooltipOf(box.branch));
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
      Escape: () => this.zoom(this.graph.root()),
    };
    if (event.key in actions) {
      event.preventDefault();
      actions[event.key]();
    }
  }
}
