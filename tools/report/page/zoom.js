// A tree of boxes on a canvas that the pointer and the keys move about in and zoom: the stacks, or a census's holders.
import {FlameCanvas} from './canvas.js';
import {byId, inputById} from './dom.js';
import {change, digest, listOf} from './state.js';
import {hideTooltip, showTooltip} from './tooltip.js';

/**
 * What is drawn.
 * @template Item
 * @typedef {object} Graph
 * @property {() => Item} root
 * @property {(item: Item) => Item[]} childrenOf the largest first
 * @property {(item: Item) => string} nameOf
 * @property {(item: Item) => string} colourOf the name of a CSS variable
 * @property {(item: Item) => (Node | string)[]} tooltipOf
 */

const STEP_LETTERS = 3; // a zoom has a step for each frame, and they need only tell siblings apart

/** @template {{depth: number, bytes: number, parent?: Item}} Item */
export class Zoom {
  /**
   * The owner follows the setting `ID.zoom`, and calls `show`.
   * @param {string} id of the canvas. Its window, its extent and its reset button have ids that start with this
   * @param {Graph<Item>} graph
   */
  constructor(id, graph) {
    this.key = `${id}.zoom`;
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
    canvas.onpointerleave = canvas.onblur = hideTooltip;
    canvas.onkeydown = event => this.press(event);
    canvas.onclick = event => {
      const box = this.surface.boxAt(event);
      if (box) {
        this.zoom(box.branch);
      }
    };
    this.surface.window.onscroll = () => this.paint();
    addEventListener('resize', () => this.layOut());
  }

  /**
   * The children, by the steps that stand for them in the URL.
   * @param {Item} parent
   */
  stepsFrom(parent) {
    /** @type {Map<string, Item>} */
    const steps = new Map();
    for (const child of this.graph.childrenOf(parent)) {
      let step = digest(this.graph.nameOf(child)).slice(-STEP_LETTERS);
      while (steps.has(step)) {
        step += '_';
      }
      steps.set(step, child);
    }
    return steps;
  }

  /** @param {Item} branch */
  zoom(branch) {
    const steps = [];
    for (let at = branch; at.parent; at = at.parent) {
      steps.unshift(...[...this.stepsFrom(at.parent)].filter(([, child]) => child === at).map(([step]) => step));
    }
    change({[this.key]: steps});
    this.surface.raise(branch.depth);
    this.surface.window.scrollIntoView({block: 'nearest'});
  }

  /** Zooms as the setting says, as far as the tree has its steps. */
  show() {
    this.focus = this.graph.root();
    for (const step of listOf(this.key)) {
      const child = this.stepsFrom(this.focus).get(step);
      if (!child) {
        break;
      }
      this.focus = child;
    }
    this.reset.disabled = !this.focus.parent;
    this.layOut();
    this.surface.raise(this.focus.depth);
    this.paint();
  }

  layOut() {
    hideTooltip();
    this.surface.layOut(this.graph.childrenOf, this.focus);
    this.paint();
  }

  paint() {
    const {nameOf, colourOf} = this.graph;
    this.surface.paint(branch =>
      ({name: nameOf(branch), colour: colourOf(branch), faint: branch.depth < this.focus.depth}), this.selected);
  }

  /**
   * @param {import('./canvas.js').Box<Item>} [box]
   * @param {{x: number, y: number}} [at] the pointer
   */
  select(box, at) {
    if (!box) {
      hideTooltip();
      return;
    }
    showTooltip(at || this.surface.reveal(box), this.graph.tooltipOf(box.branch), this.surface.extent, () => {
      this.selected = undefined;
      this.paint();
    });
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
