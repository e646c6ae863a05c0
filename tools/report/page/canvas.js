// Lays out and paints a tree of boxes. The canvas is only as tall as its window, and shows the rows scrolled to.
import {byId} from './dom.js';

/**
 * @template Branch
 * @typedef {{branch: Branch, x: number, width: number}} Box
 */

const ROW_HEIGHT = 22;
const NARROWEST = 1;
const CALLERS_IN_VIEW = 2;

/** @template {{depth: number, bytes: number, parent?: Branch}} Branch */
export class FlameCanvas {
  /** @param {string} id */
  constructor(id) {
    this.canvas = /** @type {HTMLCanvasElement} */ (byId(id));
    this.window = byId(`${id}-window`);
    this.extent = byId(`${id}-extent`);
    /** @type {Box<Branch>[][]} by depth, from left to right */
    this.rows = [];
  }

  /**
   * Gives the whole width to `focus` and its ancestors.
   * @param {(branch: Branch) => Branch[]} childrenOf
   * @param {Branch} focus
   */
  layOut(childrenOf, focus) {
    this.rows = [];
    if (focus.bytes > 0) {
      for (let branch = /** @type {Branch | undefined} */ (focus); branch; branch = branch.parent) {
        this.rows.unshift([{branch, x: 0, width: 1}]);
      }
    }
    const least = NARROWEST / this.window.clientWidth;
    for (let depth = focus.depth; depth < this.rows.length; depth++) {
      const below = this.rows[depth].flatMap(({branch, x}) => childrenOf(branch).map(child => {
        const box = {branch: child, x, width: child.bytes / focus.bytes};
        x += box.width;
        return box;
      }).filter(box => box.width >= least));
      if (below.length) {
        this.rows.push(below);
      }
    }
    this.extent.style.height = `${this.rows.length * ROW_HEIGHT}px`;
    this.canvas.style.height = '0';
    this.canvas.style.height = `${this.window.clientHeight}px`;
  }

  /**
   * @param {(branch: Branch) => {name: string, colour: string, faint: boolean}} lookOf `colour` names a CSS variable
   * @param {Box<Branch>} [selected]
   */
  paint(lookOf, selected) {
    const {clientWidth, clientHeight} = this.canvas, top = this.window.scrollTop;
    this.canvas.width = clientWidth * devicePixelRatio;
    this.canvas.height = clientHeight * devicePixelRatio;
    const pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext('2d'));
    const style = getComputedStyle(this.canvas);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = '12px ui-monospace, monospace';
    pen.strokeStyle = style.color;
    const letter = pen.measureText('m').width;
    const visible = this.rows.slice(Math.floor(top / ROW_HEIGHT), Math.ceil((top + clientHeight) / ROW_HEIGHT));
    for (const box of visible.flat()) {
      const {name, colour, faint} = lookOf(box.branch);
      const x = box.x * clientWidth, y = box.branch.depth * ROW_HEIGHT - top, width = box.width * clientWidth;
      pen.globalAlpha = faint ? 0.6 : 1;
      pen.fillStyle = style.getPropertyValue(colour);
      pen.fillRect(x, y, width > 3 ? width - 1 : width, ROW_HEIGHT - 1);
      const room = Math.floor((width - 10) / letter);
      if (room >= 3) {
        pen.fillStyle = style.color;
        pen.fillText(fitName(name, room), x + 5, y + 15, width - 10);
      }
      if (box === selected) {
        pen.strokeRect(x + 0.5, y + 0.5, Math.max(1, width - 2), ROW_HEIGHT - 2);
      }
    }
  }

  /** @param {MouseEvent} event */
  boxAt(event) {
    const row = this.rows[Math.floor((event.offsetY + this.window.scrollTop) / ROW_HEIGHT)] || [];
    const x = event.offsetX / this.canvas.clientWidth;
    return row.find(box => box.x <= x && x < box.x + box.width);
  }

  /**
   * Scrolls a row to near the top, so that what lies below it can be seen.
   * @param {number} depth
   */
  raise(depth) {
    this.window.scrollTop = (depth - CALLERS_IN_VIEW) * ROW_HEIGHT;
  }

  /**
   * Scrolls to a box, and returns its lower left corner in the browser's window.
   * @param {Box<Branch>} box
   */
  reveal(box) {
    const y = box.branch.depth * ROW_HEIGHT, {scrollTop, clientHeight} = this.window;
    this.window.scrollTop = Math.min(y, Math.max(scrollTop, y + ROW_HEIGHT - clientHeight));
    this.window.scrollIntoView({block: 'nearest'});
    const {left, top, width} = this.window.getBoundingClientRect();
    return {x: left + box.x * width, y: top + y + ROW_HEIGHT / 2 - this.window.scrollTop};
  }
}

/**
 * Drops the package first, and then the end.
 * @param {string} name
 * @param {number} room in letters
 */
function fitName(name, room) {
  const bare = name.length > room ? name.replace(/(^| )([a-z_]\w*\.)+(?=[A-Z])/, '$1') : name;
  return bare.length > room ? `${bare.slice(0, room - 1)}…` : bare;
}
