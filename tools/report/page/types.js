// The data that report_data.c puts in the page. Only the type checker reads this file.

/**
 * A site and class, with the numbers of its table. main.js makes `stack` from `path`.
 * @typedef {{site: string, class: string, path: number, stack: string[], [key: string]: any}} Row
 */

/** @typedef {[bytes: number, variance: number, samples: number, leastSample: number]} Sum */

/**
 * One class allocated under one stack.
 * @typedef {object} Leaf
 * @property {number} path an index of Stacks.paths
 * @property {Sum[]} sums by subject: the live or the allocated bytes
 * @property {Sum[]} allocated by subject
 * @property {Sum} noise of the change between two subjects
 * @property {[tooHigh: number, tooLow: number]} doubt of that change; see struct diff_doubt
 */

/**
 * @typedef {object} Stacks
 * @property {string[]} names of frames and classes
 * @property {number[][]} paths indexes of `names`: the outermost frame first, and the class last
 * @property {Leaf[]} live
 * @property {Leaf[]} alloc
 * @property {Sum[]} raised by subject: the least that one more live sample weighs; see profile_raised
 */

/**
 * One JVM or file, or the sum of several.
 * @typedef {object} Subject
 * @property {{name: string, pid: number, java_version: string, state: string, time_ms: number}} jvm
 * @property {Record<string, number>} totals
 * @property {Part[]} [parts] of a sum
 */

/**
 * @typedef {object} Verdict
 * @property {string} sentence
 * @property {string} answer
 * @property {string | null} [pressure] set if the sentence opens with a JVM that is short of memory
 * @property {{advice: string} | null} [outside_heap]
 */

/** @typedef {{settled: boolean, growth: Record<string, number>, full_in_ms: number | null}} Outlook */

/** @typedef {Subject & {target: string, verdict: Verdict & Outlook}} Part */

/** @typedef {{site: string, class: string, bytes: number[], errors: number[]}} Series */

/**
 * @typedef {object} Timeline
 * @property {{time_ms: number, confirmed: boolean, heap_used_bytes: number}[]} points
 * @property {Series[]} series the last is the rest
 */

/** @typedef {{site: string, class: string, [key: string]: any}} HeldSite */

/** @typedef {HeldSite & {path: string[], brief: string[], share: number, complete: boolean}} Chain */

/** @typedef {{searched_ms: number, pauses: string, notes: string, sites: HeldSite[], rows: Chain[]}} Holders */

/**
 * @typedef {object} Findings
 * @property {Row[]} leaks
 * @property {Timeline} [history] not of a sum
 * @property {Holders} [holders] the last search, if there was one
 * @property {Row[]} sites
 * @property {{frequent: Row[], recent: Row[]}} garbage
 */

/**
 * @typedef {object} PageData
 * @property {Subject[]} subjects one, or the old and the new
 * @property {string} notes as the text views print them
 * @property {Stacks} stacks
 * @property {Verdict} verdict
 * @property {Findings} [findings] of one subject
 * @property {Row[]} [changes] between two
 */
