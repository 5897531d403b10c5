// Imports ES modules from source text, for pages that cannot fetch them by URL.

const RELATIVE_SPECIFIER = /(?<= from ")\.\.?\/[^"]+(?=";$)/gm;

// `sourcesByPath` maps paths such as "player/js/dom.js" to source text. Returns a function that
// imports a module by path. A blob URL cannot be the base of a relative import, so each specifier
// is replaced with its dependency's blob URL. The modules must therefore have no import cycle.
export function createModuleImporter(sourcesByPath) {
  const urlsByPath = {};
  const importsByPath = {};

  function getModuleUrl(path) {
    if (!urlsByPath[path]) {
      const source = sourcesByPath[path].replace(RELATIVE_SPECIFIER, specifier =>
        getModuleUrl(new URL(specifier, `file:///${path}`).pathname.slice(1)));
      const blob = new Blob([source, `\n//# sourceURL=banditscope/${path}`], { type: "text/javascript" });
      urlsByPath[path] = URL.createObjectURL(blob);
    }
    return urlsByPath[path];
  }

  // Callers share one promise per module, so they resume in the order of their calls.
  return function importModule(path) {
    importsByPath[path] ??= import(getModuleUrl(path));
    return importsByPath[path];
  };
}
