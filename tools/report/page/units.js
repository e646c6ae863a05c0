// Numbers as people read them, in the forms of tools/cli/units.c.

const SIZE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'];
export const FEW_SAMPLES = 5;

/**
 * Divides by `step` until three digits are enough.
 * @param {number} value
 * @param {number} step
 */
function scaled(value, step) {
  let unit = 0;
  for (; value >= 999.5 && unit < SIZE_UNITS.length - 1; unit++) {
    value /= step;
  }
  return {value, unit};
}

/** @param {{value: number, unit: number}} number */
function digits({value, unit}) {
  return value.toFixed(unit > 0 && value < 9.95 ? 1 : 0);
}

/** @param {number} bytes */
export function sizeText(bytes) {
  const size = scaled(bytes, 1024);
  return `${digits(size)} ${SIZE_UNITS[size.unit]}`;
}

/**
 * @param {number} bytes
 * @param {number} error
 * @param {number} samples
 */
export function estimateText(bytes, error, samples = FEW_SAMPLES) {
  if (error < 0.5) {
    return sizeText(bytes);
  }
  if (samples < FEW_SAMPLES) {
    return `at most ${sizeText(bytes + error)}`;
  }
  const {unit} = scaled(Math.max(bytes, error), 1024);
  const value = bytes / 1024 ** unit, margin = error / 1024 ** unit;
  const places = unit === 0 ? 0 : margin < 0.095 ? 2 : Number(Math.min(value, 10 * margin) < 9.95);
  return `${value.toFixed(places)} ± ${Math.max(margin, 10 ** -places).toFixed(places)} ${SIZE_UNITS[unit]}`;
}

/**
 * The estimate NAME_bytes of a row or of the totals.
 * @param {Record<string, any>} row
 * @param {string} name
 */
export function bytesText(row, name) {
  const samples = `${name}_samples` in row ? row[`${name}_samples`] : row.samples;
  return estimateText(row[`${name}_bytes`], row[`${name}_bytes_error`], samples);
}

/**
 * @param {number} bytes
 * @param {number} error
 */
export function changeText(bytes, error) {
  return (bytes < 0 ? '-' : bytes > 0 ? '+' : '') + estimateText(Math.abs(bytes), error);
}

/**
 * @param {number} change
 * @param {number} error
 */
export function trendOf(change, error) {
  return Math.abs(change) <= error ? 'noise' : change > 0 ? 'grew' : 'shrank';
}

/** @param {number} count */
export function countText(count) {
  const number = scaled(count, 1000);
  return digits(number) + ['', 'k', 'M', 'G', 'T', 'P', 'E'][number.unit];
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function shareText(part, whole) {
  return part <= 0 || whole <= 0 ? '0%' : part < whole / 100 ? '<1%' : `${Math.round(100 * part / whole)}%`;
}

/** @param {number} ms */
export function durationText(ms) {
  const unit = [999.5, 99.5e3, 99.5 * 60e3, 47.5 * 3600e3, Infinity].findIndex(limit => ms < limit);
  const value = Math.max(0, ms) / [1, 1e3, 60e3, 3600e3, 86400e3][unit];
  return `${digits({value, unit})} ${['ms', 's', 'min', 'h', 'days'][unit]}`;
}

/**
 * In the reader's time zone, with the date in ISO's order.
 * @param {number} ms
 */
export function timeText(ms) {
  return new Date(ms).toLocaleString('sv-SE', {timeZoneName: 'short'});
}
