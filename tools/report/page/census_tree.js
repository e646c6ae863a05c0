// A census's paths as a tree that can be zoomed. A run of links that all have about the same bytes is one box.
import {byId, element, swatch} from './dom.js';
import {follow} from './state.js';
import {countText, shareText, sizeText} from './units.js';
import {Zoom} from './zoom.js';

/**
 * @typedef {object} Run
 * @property {number[]} nodes each under the one before
 * @property {number} bytes
 * @property {number} depth
 * @property {boolean} soft
 * @property {Run} [parent]
 * @property {Run[]} children
 */

const MOST = 0.9; // a link with so much of a run's bytes goes on with it
const KEY = {'--frame-own': 'application', '--frame-jdk': 'JDK', '--frame-class': 'softly held'};

export class CensusTree {
  /**
   * @param {Census['tree']} tree
   * @param {Set<number>} holders the nodes of the rows, each of which starts a box
   */
  constructor({names, nodes}, holders) {
    this.nodes = nodes.map(([parent, name, kind, bytes, objects, direct]) =>
      ({parent, name: names[name], kind, bytes, objects, direct}));
    /** @type {Run} */
    const root = {nodes: [0], bytes: this.nodes[0].bytes, depth: 0, soft: false, children: []};
    /** @type {Run[]} by node */
    this.runs = [root];
    this.nodes.forEach((node, id) => id > 0 && this.place(id, holders.has(id) || node.kind === 'soft'));
    new Set(this.runs).forEach(run => run.children.sort((a, b) => b.bytes - a.bytes));

    byId('tree-key').append(...Object.entries(KEY)
      .map(([colour, meaning]) => element('span', '', swatch(colour), meaning)));
    /** @type {Zoom<Run>} */
    this.view = new Zoom('tree', {
      root: () => root,
      childrenOf: run => run.children,
      nameOf: run => this.labelOf(run),
      colourOf: run => this.colourOf(run),
      tooltipOf: run => [element('code', '', this.linksOf(run).join(' → ')), this.describe(run)],
    });
    follow(['tree.zoom'], () => {
      this.view.show();
      byId('tree-status').textContent = `${this.labelOf(this.view.focus)}: ${this.describe(this.view.focus)}`;
    });
  }

  /**
   * @param {number} id
   * @param {boolean} apart it starts a box in any case
   */
  place(id, apart) {
    const {parent, bytes, kind} = this.nodes[id], above = this.runs[parent];
    if (!apart && above.parent && bytes > MOST * above.bytes) {
      above.nodes.push(id);
      this.runs.push(above);
      return;
    }
    const soft = above.soft || kind === 'soft';
    this.runs.push({nodes: [id], bytes, depth: above.depth + 1, soft, parent: above, children: []});
    above.children.push(this.runs[id]);
  }

  /**
   * With the links of the box above that it does not start from, where it branches off in their middle.
   * @param {Run} run
   */
  linksOf(run) {
    if (!run.parent) {
      return ['all that is reachable'];
    }
    const {parent} = this.nodes[run.nodes[0]], branches = parent !== run.parent.nodes[run.parent.nodes.length - 1];
    return [...(branches ? [parent] : []), ...run.nodes].map(id => this.nodes[id].name);
  }

  /** @param {Run} run */
  labelOf(run) {
    const links = this.linksOf(run).slice(-run.nodes.length);
    return (links.length > 4 ? [...links.slice(0, 2), '…', links[links.length - 1]] : links).join(' → ');
  }

  /** @param {Run} run */
  colourOf(run) {
    const own = run.nodes.some(id => this.nodes[id].kind === 'own');
    return run.soft ? '--frame-class' : own ? '--frame-own' : '--frame-jdk';
  }

  /** @param {Run} run */
  describe(run) {
    const {bytes, objects, direct} = this.nodes[run.nodes[0]];
    return `${sizeText(bytes)} (${shareText(bytes, this.nodes[0].bytes)}) in ${countText(objects, 'object')}` +
      (direct > 0 ? `, and ${sizeText(direct)} of direct memory` : '');
  }

  /** @param {number} node */
  find(node) {
    this.view.zoom(this.runs[node]);
    byId('tree-part').scrollIntoView();
    byId('tree').focus({preventScroll: true});
  }
}
