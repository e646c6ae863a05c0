// The markup that all tables share. On a narrow screen a row is a card, so each cell carries its column's title.
import {element} from './dom.js';
import {digest, follow, listOf, toggle} from './state.js';

const FIRST_ROWS = 10;

/**
 * @param {Column[]} columns
 * @param {(Node | string)[]} cells
 */
export function gridRow(columns, cells) {
  return element('tr', 'row', ...columns.map(({title, text}, i) => {
    const cell = element('td', text ? 'text' : '', cells[i]);
    cell.dataset.title = title;
    cell.classList.toggle('blank', cell.textContent === '–');
    return cell;
  }));
}

/**
 * @param {HTMLElement[]} headings
 * @param {HTMLElement} body
 * @param {HTMLElement} more the button below it
 */
export function grid(headings, body, more) {
  const table = element('table', '', element('thead', '', element('tr', '', ...headings)), body);
  return [element('div', 'scroller', table), element('div', 'controls', more)];
}

/**
 * A table in a fixed order, which shows its first rows until all are asked for.
 * @param {HTMLElement} section
 * @param {Column[]} columns
 * @param {(Node | string)[][]} rows
 * @param {string} showAll the title of that button
 */
export function showGrid(section, columns, rows, showAll) {
  const id = digest(section.id), body = element('tbody', '', ...rows.slice(0, FIRST_ROWS).map(rowOf));
  const rest = rows.slice(FIRST_ROWS).map(rowOf), more = element('button', 'more');
  more.hidden = !rest.length;
  more.onclick = () => toggle('open', id);
  follow(['open'], () => {
    const all = listOf('open').includes(id);
    more.textContent = all ? 'Show fewer' : showAll;
    rest.forEach(row => all ? row.parentNode || body.append(row) : row.remove());
  });
  section.append(...grid(columns.map(({title, text}) => element('th', text ? 'text' : '', title)), body, more));

  /** @param {(Node | string)[]} cells */
  function rowOf(cells) {
    return gridRow(columns, cells);
  }
}
