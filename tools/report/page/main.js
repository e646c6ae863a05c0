// Reads the page's data, and fills in its parts.
import {showChart} from './chart.js';
import {byId, hideTooltip} from './dom.js';
import {Flame} from './flame.js';
import {showHolders} from './holders.js';
import {showParts} from './fleet.js';
import {showGarbage, showSites} from './sites.js';
import {showSummary} from './summary.js';

/**
 * Follows the system's theme, and the button.
 * @param {() => void} changed
 */
function followTheme(changed) {
  const {dataset} = document.documentElement, system = matchMedia('(prefers-color-scheme: dark)');
  const use = (/** @type {boolean} */ dark) => {
    dataset.theme = dark ? 'dark' : 'light';
    changed();
  };
  system.onchange = () => use(system.matches);
  byId('theme').onclick = () => use(dataset.theme !== 'dark');
  use(system.matches);
}

/**
 * Gives each row its frames as text, innermost first.
 * @param {PageData} data
 */
function nameFrames({stacks, sites, garbage}) {
  for (const row of [sites, ...Object.values(garbage || {})].flatMap(table => table.rows)) {
    row.stack = stacks.paths[row.path].slice(0, -1).reverse().map(name => stacks.names[name]);
  }
}

/** @param {PageData} data */
function showPage(data) {
  nameFrames(data);
  /** @type {HTMLElement} */ (document.querySelector('main')).hidden = false;
  showSummary(data);
  const flame = new Flame(data);
  showSites(data.sites, flame);
  if (data.garbage) {
    showGarbage(data.garbage, flame);
  } else {
    byId('garbage').remove();
  }
  if (data.history) {
    showChart(data.history);
  } else {
    byId('history').remove();
  }
  if (data.holders) {
    showHolders(data.holders);
  }
  if (data.parts) {
    showParts(data.parts);
  }
  followTheme(() => flame.paint());
  addEventListener('scroll', hideTooltip);
}

showPage(JSON.parse(byId('data').textContent || ''));
