// What the reader typed into a filter or a search. A stack matches if each word is in one of its frames or its class.

const MOST_WORDS = 30; // each has a bit

export class Search {
  /**
   * @param {string} text
   * @param {string[]} names
   */
  constructor(text, names) {
    const words = [...new Set(text.toLowerCase().split(/\s+/))].filter(Boolean).slice(0, MOST_WORDS);
    this.empty = words.length === 0;
    this.all = 2 ** words.length - 1;
    /** By name, the words that it holds. */
    this.held = names.map(name =>
      words.reduce((bits, word, i) => bits | Number(name.toLowerCase().includes(word)) << i, 0));
  }

  /** @param {number} name */
  marks(name) {
    return this.held[name] > 0;
  }

  /** @param {number[]} path */
  matches(path) {
    return this.empty || path.reduce((bits, name) => bits | this.held[name], 0) === this.all;
  }
}
