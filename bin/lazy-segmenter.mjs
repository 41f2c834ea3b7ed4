// Stands in for Intl.Segmenter in the bundle. Libraries make one as they load, and the first takes about 20 ms.
const Segmenter = globalThis.Intl.Segmenter;

class LazySegmenter {
  #options;
  #segmenter;

  constructor(...options) {
    this.#options = options;
  }

  segment(text) {
    this.#segmenter ??= new Segmenter(...this.#options);
    return this.#segmenter.segment(text);
  }
}

export { LazySegmenter as "Intl.Segmenter" };
