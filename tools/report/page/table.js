// A table of sites that sorts, filters and opens a row's stack. It holds only a page of rows until more are asked for.
import {searchBox} from './controls.js';
import {byId, element} from './dom.js';
import {grid, gridRow} from './grid.js';
import {nameOf, stackOf} from './rows.js';
import {Search} from './search.js';
import {change, digest, follow, listOf, oneOf, textOf, toggle} from './state.js';
import {countText} from './units.js';

/**
 * A column with what it sorts by and what it shows.
 * @typedef {Column & {value: (row: Row) => number | string, cell: (row: Row) => Node}} ShownColumn
 */

const FIRST_ROWS = 15, MORE_ROWS = 200;
const MOST_ROWS = 5000; // more would keep the browser busy for seconds

/**
 * @param {Column} column
 * @param {number} i its place among a row's cells
 * @returns {ShownColumn}
 */
function figureColumn(column, i) {
  return {...column, value: row => row.cells[i][0], cell: ({cells}) => element('span', cells[i][2] || '', cells[i][1])};
}

/** @param {Row} row */
function idOf(row) {
  return digest(row.site, row.class);
}

export class Table {
  /**
   * @param {string} id of its section, and the prefix of its settings
   * @param {Record<string, TableData>} views with the same columns; the first is the default
   * @param {Stacks} stacks
   * @param {(row: Row, view: string) => (Node | string)[]} details what an opened row shows below its stack
   */
  constructor(id, views, stacks, details) {
    this.id = id;
    this.views = views;
    this.stacks = stacks;
    this.details = details;
    /** @type {ShownColumn[]} */
    this.columns = [
      {title: 'Site and class', text: true, value: row => `${row.site}\n${row.class}`, cell: row => this.opener(row)},
      ...views[this.view()].columns.map(figureColumn),
    ];
    this.search = new Search('', []);
    /** @type {{row: Row, line: HTMLElement, opened?: HTMLElement}[]} */
    this.shown = [];
    this.headings = this.columns.map(column => this.heading(column));
    this.body = element('tbody', '');
    this.count = element('span', 'muted count');
    this.count.setAttribute('role', 'status');
    this.more = element('button', 'more');
    this.more.onclick = () => change({[`${id}.rows`]: String(this.shown.length + MORE_ROWS)});
    const filter = Object.assign(element('input', ''),
      {type: 'search', placeholder: 'Filter by frame or class', autocomplete: 'off'});
    filter.setAttribute('aria-label', filter.placeholder);
    searchBox(filter, `${id}.filter`, {[`${id}.rows`]: ''});
    /** @type {Element} */ (byId(id).querySelector('.controls')).append(this.count, filter);
    byId(id).append(...grid(this.headings, this.body, this.more));
    follow(['view', 'filter', 'sort', 'order', 'rows'].map(key => `${id}.${key}`), () => this.fill());
    follow([`${id}.open`], () => this.showOpened());
  }

  view() {
    return oneOf(`${this.id}.view`, Object.keys(this.views));
  }

  /** Without a column, the rows are in the order in which they came. */
  sorting() {
    const column = this.columns.find(({title}) => title === textOf(`${this.id}.sort`));
    return {column, ascending: textOf(`${this.id}.order`) === 'up'};
  }

  /** @param {ShownColumn} column */
  heading(column) {
    const button = element('button', '', column.title);
    button.onclick = () => {
      const now = this.sorting(), ascending = column === now.column ? !now.ascending : column.text;
      change({[`${this.id}.sort`]: column.title, [`${this.id}.order`]: ascending ? 'up' : ''});
    };
    return element('th', column.text ? 'sorts text' : 'sorts', button);
  }

  /** @param {Row} row */
  opener(row) {
    const button = element('button', 'opener', nameOf(row));
    button.onclick = () => toggle(`${this.id}.open`, idOf(row));
    return button;
  }

  /**
   * The row's first stack that the filter keeps.
   * @param {Row} row
   */
  openedRow(row) {
    const {names, paths} = this.stacks, matching = row.paths.filter(path => this.search.matches(paths[path]));
    const frames = paths[matching[0]].slice(0, -1).reverse(), all = countText(row.paths.length, 'stack');
    const which = matching[0] === row.paths[0] && row.grows ? 'The one that grows most' : 'The heaviest';
    const among = matching.length === row.paths.length ? `${which} of ${all}.`
      : `The filter matches ${matching.length} of ${all}; the row's figures are of them all.`;
    const stack = {site: row.site, class: row.class, stack: frames.map(name => names[name])};
    const cell = element('td', 'text', element('p', 'muted', row.paths.length > 1 ? among : ''),
      ...stackOf(stack, i => this.search.marks(frames[i]), ...this.details(row, this.view())));
    cell.colSpan = this.columns.length;
    return element('tr', 'opened', cell);
  }

  showOpened() {
    const ids = new Set(listOf(`${this.id}.open`));
    for (const shown of this.shown) {
      const open = ids.size > 0 && ids.has(idOf(shown.row));
      /** @type {Element} */ (shown.line.querySelector('.opener')).setAttribute('aria-expanded', String(open));
      if (!open) {
        shown.opened?.remove();
      } else if (!shown.opened?.isConnected) {
        shown.line.after(shown.opened = this.openedRow(shown.row));
      }
    }
  }

  /** @param {Row[]} rows */
  sort(rows) {
    const {column, ascending} = this.sorting();
    this.headings.forEach(heading => heading.removeAttribute('aria-sort'));
    if (column) {
      this.headings[this.columns.indexOf(column)].setAttribute('aria-sort', ascending ? 'ascending' : 'descending');
      rows.sort((a, b) => {
        const first = column.value(a), second = column.value(b);
        return (Number(first > second) - Number(first < second)) * (ascending ? 1 : -1);
      });
    }
  }

  fill() {
    this.search = new Search(textOf(`${this.id}.filter`), this.stacks.names);
    const all = this.views[this.view()].rows;
    const rows = all.filter(row => row.paths.some(path => this.search.matches(this.stacks.paths[path])));
    this.sort(rows);
    const limit = Math.min(MOST_ROWS, Math.max(FIRST_ROWS, Number(textOf(`${this.id}.rows`)) || 0));
    this.shown = rows.slice(0, limit)
      .map(row => ({row, line: gridRow(this.columns, this.columns.map(column => column.cell(row)))}));
    this.body.replaceChildren(...this.shown.map(({line}) => line));
    this.showOpened();

    const hidden = rows.length - this.shown.length, total = countText(all.length, 'row');
    const found = this.search.empty ? total : `${rows.length.toLocaleString('en-US')} of ${total} match`;
    this.count.textContent = hidden ? `${found}; ${this.shown.length} shown, ${hidden} hidden` : found;
    this.more.textContent = `Show ${Math.min(hidden, MORE_ROWS)} more`;
    this.more.hidden = !hidden || limit === MOST_ROWS;
  }
}
