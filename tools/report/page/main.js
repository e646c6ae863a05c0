// Reads the page's data, and fills in its parts.
import {showCensus, showGrowth} from './census.js';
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
 * @param {Stacks} stacks
 * @param {TableData[]} tables
 */
function nameFrames(stacks, tables) {
  for (const row of tables.flatMap(table => table.rows)) {
    row.stack = stacks.paths[row.path].slice(0, -1).reverse().map(name => stacks.names[name]);
  }
}

/**
 * Returns the flame graph, if anything was sampled.
 * @param {PageData} data
 */
function showSamples({subjects, stacks, sites, garbage}) {
  if (!stacks || !sites) {
    ['flames', 'sites', 'garbage', 'sampling-terms'].forEach(id => byId(id).remove());
    return undefined;
  }
  nameFrames(stacks, [sites, ...Object.values(garbage || {})]);
  const flame = new Flame(subjects, stacks);
  showSites(sites, flame);
  if (garbage) {
    showGarbage(garbage, flame);
  } else {
    byId('garbage').remove();
  }
  return flame;
}

/** @param {PageData} data */
function showPage(data) {
  /** @type {HTMLElement} */ (document.querySelector('main')).hidden = false;
  showSummary(data);
  const graphs = [showSamples(data), data.census && showCensus(data.census)];
  if (data.history) {
    showChart(data.history);
  } else {
    byId('history').remove();
  }
  if (data.holders) {
    showHolders(data.holders);
  }
  if (data.growth) {
    showGrowth(data.growth);
  }
  if (data.parts) {
    showParts(data.parts);
  }
  followTheme(() => graphs.forEach(graph => graph && graph.view.paint()));
  addEventListener('scroll', hideTooltip);
}

showPage(JSON.parse(byId('data').textContent || ''));
