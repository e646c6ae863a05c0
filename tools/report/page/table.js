// A table of rows that sorts, filters and opens a row's stack. It holds only a page of rows until more are asked for.
import {element} from './dom.js';
import {nameOf, stackOf} from './rows.js';

/**
 * A column with what it sorts by and what it shows.
 * @typedef {Column & {value: (row: Row) => number | string, cell: (row: Row) => Node}} ShownColumn
 */

const FIRST_ROWS = 15, MORE_ROWS = 200;

/**
 * @param {Column} column
 * @param {number} i its place among a row's cells
 * @returns {ShownColumn}
 */
function figureColumn(column, i) {
  return {...column, value: row => row.cells[i][0], cell: ({cells}) => element('span', cells[i][2] || '', cells[i][1])};
}

export class Table {
  /**
   * @param {HTMLElement} section
   * @param {Column[]} columns those after the site
   * @param {(row: Row) => (Node | string)[]} details what an opened row shows below its stack
   */
  constructor(section, columns, details) {
    /** @type {ShownColumn[]} */
    this.columns = [
      {title: 'Site and class', text: true, value: row => `${row.site}\n${row.class}`, cell: row => this.opener(row)},
      ...columns.map(figureColumn),
    ];
    this.details = details;
    /** @type {Row[]} */
    this.rows = [];
    /** @type {ShownColumn | undefined} */
    this.sortedBy = undefined;
    this.ascending = false;
    this.limit = FIRST_ROWS;
    this.headings = this.columns.map(column => this.heading(column));
    this.body = element('tbody', '');
    this.count = element('span', 'muted');
    this.count.setAttribute('role', 'status');
    this.more = element('button', 'more', 'Show more');
    this.more.onclick = () => {
      this.limit += MORE_ROWS;
      this.fill();
    };
    this.filter = Object.assign(element('input', ''), {type: 'search', placeholder: 'Filter by frame or class'});
    this.filter.setAttribute('aria-label', this.filter.placeholder);
    this.filter.oninput = () => this.fill();
    const controls = section.querySelector('.controls') || section.appendChild(element('div', 'controls'));
    controls.append(this.count, this.filter);
    const table = element('table', '', element('thead', '', element('tr', '', ...this.headings)), this.body);
    section.append(element('div', 'scroller', table), element('div', 'controls', this.more));
  }

  /** @param {Row[]} rows in the order to show until a column is chosen */
  show(rows) {
    this.rows = rows;
    this.fill();
  }

  /** @param {ShownColumn} column */
  heading(column) {
    const button = element('button', '', column.title);
    const heading = element('th', column.text ? 'text' : '', button);
    button.onclick = () => {
      this.ascending = column === this.sortedBy ? !this.ascending : column.text;
      this.sortedBy = column;
      this.headings.forEach(other => other.removeAttribute('aria-sort'));
      heading.setAttribute('aria-sort', this.ascending ? 'ascending' : 'descending');
      this.fill();
    };
    return heading;
  }

  /** @param {Row} row */
  opener(row) {
    const button = element('button', 'opener', nameOf(row)), opened = element('tr', '');
    button.setAttribute('aria-expanded', 'false');
    button.onclick = () => {
      button.setAttribute('aria-expanded', String(!opened.isConnected));
      if (opened.isConnected) {
        opened.remove();
        return;
      }
      const cell = element('td', 'text', stackOf(row), element('div', 'controls', ...this.details(row)));
      cell.colSpan = this.columns.length;
      opened.replaceChildren(cell);
      /** @type {Element} */ (button.closest('tr')).after(opened);
    };
    return button;
  }

  fill() {
    const text = this.filter.value.toLowerCase(), {sortedBy} = this;
    const rows = this.rows.filter(row =>
      [row.site, row.class, ...row.stack].some(name => name.toLowerCase().includes(text)));
    if (sortedBy) {
      rows.sort((a, b) => {
        const first = sortedBy.value(a), second = sortedBy.value(b);
        return (Number(first > second) - Number(first < second)) * (this.ascending ? 1 : -1);
      });
    }
    const shown = rows.slice(0, this.limit);
    this.body.replaceChildren(...shown.map(row =>
      element('tr', 'row', ...this.columns.map(column => element('td', column.text ? 'text' : '', column.cell(row))))));
    this.count.textContent = rows.length ? `${shown.length} of ${this.rows.length} rows` : 'No rows';
    this.more.hidden = shown.length === rows.length;
  }
}
