// What the last search found to hold each site's objects.
import {byId, element} from './dom.js';
import {bytesText, shareText, timeText} from './units.js';

const FIRST_CHAINS = 3;

/** @param {Chain} chain */
function chainLine(chain) {
  const links = chain.brief.flatMap((link, i) => i > 0
    ? [' ', element('span', 'link', element('span', 'muted', '→\u00a0'), link)]
    : [element('strong', chain.complete ? '' : 'unknown', link)]);
  const path = element('code', '', ...links);
  path.title = chain.path.join(' → ');
  return element('div', 'chain', element('span', '', shareText(chain.share, 1)), path,
    element('span', 'muted', bytesText({...chain, live_samples: chain.samples}, 'live')));
}

/**
 * @param {HeldSite} site
 * @param {Chain[]} chains
 */
function heldSite(site, chains) {
  const lines = chains.filter(chain => chain.site === site.site && chain.class === site.class).map(chainLine);
  const block = element('div', 'held',
    element('p', '', element('code', '', site.site), ' ', element('code', 'muted', site.class), ' · ',
      bytesText({...site, live_samples: site.samples}, 'live')),
    ...lines.slice(0, FIRST_CHAINS));
  if (lines.length > FIRST_CHAINS) {
    block.append(element('details', '', element('summary', 'muted', `${lines.length - FIRST_CHAINS} more`),
      ...lines.slice(FIRST_CHAINS)));
  }
  if (site.unreachable_bytes > 0) {
    block.append(element('div', 'chain', element('span', '', shareText(site.unreachable_bytes, site.live_bytes)),
      element('span', 'muted', 'holder not found')));
  }
  return block;
}

/** @param {Holders} holders */
export function showHolders({searched_ms: searchedMs, pauses, sites, rows, notes}) {
  byId('holders').append(
    element('p', 'muted', `As searched at ${timeText(searchedMs)}, which ${pauses}.`),
    ...sites.map(site => heldSite(site, rows)),
    ...notes.split(/\n(?! )/).filter(Boolean).map(note => element('p', 'muted', note)));
  byId('holders').hidden = false;
}
