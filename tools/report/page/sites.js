// The tables of sites and of garbage, and what their rows show when opened.
import {choice} from './controls.js';
import {byId} from './dom.js';
import {growthText, sparkline} from './rows.js';
import {Table} from './table.js';

/** @typedef {import('./flame.js').Flame} Flame */

/**
 * @param {Record<string, TableData>} sites
 * @param {Metric[]} metrics the default first
 * @param {Stacks} stacks
 * @param {Flame} flame
 */
export function showSites(sites, metrics, stacks, flame) {
  const compares = 'alloc' in sites;
  if (compares) {
    choice('sites', metrics);
  } else {
    byId('sites-choice').remove();
  }
  const views = compares ? Object.fromEntries(metrics.map(metric => [metric, sites[metric]])) : sites;
  new Table('sites', views, stacks, (row, view) => [
    flame.finder(row, compares ? view : undefined),
    ...(row.leak ? [sparkline(row.leak), growthText(row.leak)] : []), row.remark || '']);
}

/**
 * @param {Record<string, TableData>} garbage
 * @param {Stacks} stacks
 * @param {Flame} flame
 */
export function showGarbage(garbage, stacks, flame) {
  choice('garbage', Object.keys(garbage));
  new Table('garbage', garbage, stacks, row => [flame.finder(row, 'alloc')]);
}
