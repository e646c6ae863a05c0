// The two charts: the heap's live bytes by site, and the process's resident memory by part.
import {canBeDrawn, showChart} from './chart.js';
import {byId} from './dom.js';
import {nameOf} from './rows.js';
import {digest} from './state.js';
import {countText, sizeText} from './units.js';

/** In the order of enum memory_part. */
const PART_COLOURS = ['--series-1', '--series-0', '--series-2', '--series-3', '--series-4', '--series-5', '--series-6',
  '--frame-jdk', '--rest'];

/** @param {Timeline} timeline */
export function showHeapHistory({points, series}) {
  const caption = byId('history-caption');
  if (!canBeDrawn(points)) {
    caption.textContent = 'There is too little history to draw.';
    byId('chart').remove();
    return;
  }
  caption.textContent = 'Live bytes by site. ' + (points.some(point => point.confirmed)
    ? 'Circles mark collections of the old generation; between them, the bytes may include its garbage.'
    : 'The old generation was not collected in this time, so the bytes may include its garbage.');
  showChart({
    id: 'chart', legend: 'legend', line: {id: 'used', name: 'heap in use'},
    points: points.map(({time_ms, confirmed, heap_used_bytes: line}) => ({
      time_ms, confirmed, line,
      remark: `${sizeText(line)} in use${confirmed ? '; the old generation was just collected' : ''}`,
    })),
    layers: series.map((one, i) => {
      const rest = i === series.length - 1;
      const name = () => rest ? 'other sites' : nameOf(one);
      return {...one, id: digest(one.site, one.class), colour: rest ? '--rest' : `--series-${i}`, name};
    }),
  });
}

/** @param {MemoryTimeline} [timeline] */
export function showMemoryHistory(timeline) {
  if (!timeline || !canBeDrawn(timeline.points)) {
    byId('memory').remove();
    return;
  }
  const {points, series, limit_bytes: limit} = timeline;
  byId('memory-caption').textContent = 'Memory that was allocated and never touched is not resident, so the parts ' +
    `can add up to more.${limit ? ` The container's limit is ${sizeText(limit)}.` : ''}`;
  showChart({
    id: 'memory-chart', legend: 'memory-legend', line: {id: 'resident', name: 'resident'},
    points: points.map(({time_ms, resident_bytes: line, classes, loaders, threads}) => ({
      time_ms, line,
      remark: `${sizeText(line)} resident; ${countText(threads, 'thread')}, ${countText(loaders, 'loader')}, ` +
        `${classes} classes`,
    })),
    layers: series.map(({name, bytes}, i) => ({id: digest(name), colour: PART_COLOURS[i], name: () => name, bytes})),
  });
}
