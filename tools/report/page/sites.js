// The tables of sites and of garbage, and what their rows show when opened.
import {byId, choice, element} from './dom.js';
import {growthText, sparkline} from './rows.js';
import {Table} from './table.js';

/** @typedef {import('./flame.js').Flame} Flame */

/**
 * @param {Row} row
 * @param {Flame} flame
 */
function details(row, flame) {
  const finder = element('button', '', 'Find in the flame graph');
  finder.onclick = () => flame.find(row);
  return [finder, ...(row.leak ? [sparkline(row.leak), growthText(row.leak)] : []), row.remark || ''];
}

/**
 * @param {TableData} sites
 * @param {Flame} flame
 */
export function showSites({columns, rows}, flame) {
  new Table(byId('sites'), columns, row => details(row, flame)).show(rows);
}

/**
 * @param {{frequent: TableData, recent: TableData}} garbage
 * @param {Flame} flame
 */
export function showGarbage(garbage, flame) {
  const table = new Table(byId('garbage'), garbage.frequent.columns, row => details(row, flame));
  choice('garbage', ['frequent', 'recent'], store => table.show(garbage[store].rows));
}
