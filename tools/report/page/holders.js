// What the last search found to hold each site's objects.
import {fold} from './controls.js';
import {byId, element} from './dom.js';
import {linksOf, noteOf} from './rows.js';
import {digest} from './state.js';
import {timeText} from './units.js';

const FIRST_CHAINS = 3;

/** @param {Chain} chain */
function chainLine(chain) {
  const path = element('code', '', ...linksOf(chain.brief, 0, chain.complete ? '' : 'unknown'));
  path.title = chain.path.join(' → ');
  return element('div', 'chain', element('span', '', chain.share), path, element('span', 'muted', chain.live));
}

/** @param {HeldSite} site */
function heldSite(site) {
  const lines = site.chains.map(chainLine);
  const block = element('div', 'held',
    element('p', '', element('code', '', site.site), ' ', element('code', 'muted', site.class), ' · ', site.live),
    ...lines.slice(0, FIRST_CHAINS));
  if (lines.length > FIRST_CHAINS) {
    const more = lines.slice(FIRST_CHAINS);
    block.append(fold(digest('held', site.site, site.class), `${more.length} more`, () => more));
  }
  if (site.unfound) {
    block.append(element('div', 'chain', element('span', '', site.unfound),
      element('span', 'muted', 'holder not found')));
  }
  return block;
}

/** @param {Holders} holders */
export function showHolders({searched_ms: searchedMs, pauses, sites, notes}) {
  byId('holders').append(
    element('p', 'muted', `As searched at ${timeText(searchedMs)}, which ${pauses}.`),
    ...sites.map(heldSite),
    ...notes.map(note => element('p', 'muted', ...noteOf(note))));
  byId('holders').hidden = false;
}
