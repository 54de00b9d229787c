// Colours for comments, strings, numbers and keywords. One list of keywords serves every language well enough.

const SYNTAX_KEYWORDS = `
  abstract and as async auto await bool boolean break case catch char class const continue def default defer del
  delete do done double elif else elsif end enum esac except extends extern false False fi final finally float fn for
  foreach from fun func function global goto if impl implements import in include instanceof int interface is lambda
  let long loop match mod module mut namespace new nil None not null nullptr or override package pass private
  protected pub public raise return self short signed sizeof static struct super switch template then this throw
  throws trait true True try typedef typename unsigned use using val var void when where while with yield`;

// Each pattern that starts a string or a comment also ends at the end of the text, so none is tried twice.
const DOUBLE_QUOTED = /"""[^]*?(?:"""|$)|"(?:\\[^]|[^"\\\n])*"?/;
const SINGLE_QUOTED = /'{3}[^]*?(?:'{3}|$)|'(?:\\[^]|[^'\\\n])*'?|`(?:\\[^]|[^`\\])*`?/;
/** Where an apostrophe only starts a character, one that is left open is a lifetime or a part of a name. */
const CHARACTER = /'(?:\\[^'\n]{0,9}'?|[^'\\\n])'/;
const SLASH_COMMENT = /\/\/.*|\/\*[^]*?(?:\*\/|$)/;

/** @type {[extensions: RegExp, comment: RegExp, quoted: RegExp][]} */
const SYNTAXES = [
  [/\.(py|sh|bash|rb|pl|r|jl|mk|toml)$|(^|\/)[^.]*$/i, /(?<![$\w{])#.*/, SINGLE_QUOTED],
  [/\.(js|mjs|cjs|ts|php|dart)$/i, SLASH_COMMENT, SINGLE_QUOTED],
  [/\.(hs|lua|sql)$/i, /--.*|\{-[^]*?(?:-\}|$)/, CHARACTER],
  [/^/, SLASH_COMMENT, CHARACTER],
];
const TOKEN_CLASSES = ["comment", "string", "literal", "keyword"];

/** @param {string} name */
function tokenPattern(name) {
  const [, comment, quoted] = SYNTAXES.find(([extensions]) => extensions.test(name)) ?? SYNTAXES[0];
  const keywords = SYNTAX_KEYWORDS.trim().split(/\s+/).join("|");
  const kinds = [comment.source, `${DOUBLE_QUOTED.source}|${quoted.source}`, "\\b\\d[\\w.]*", `\\b(?:${keywords})\\b`];
  return new RegExp(kinds.map((kind) => `(${kind})`).join("|"), "g");
}

/**
 * The pieces of each line of a source.
 * @param {SourceText} source
 */
function colouredLines({ name, text }) {
  /** @type {Child[][]} */
  const lines = [[]];
  /** @param {string} piece @param {string} className */
  const add = (piece, className) => {
    for (const [index, part] of piece.split("\n").entries()) {
      if (index > 0) lines.push([]);
      lines[lines.length - 1].push(className && part ? element("i", className, part) : part);
    }
  };
  const source = text.replace(/\n$/, "");
  let end = 0;
  for (const token of source.matchAll(tokenPattern(name))) {
    add(source.slice(end, token.index), "");
    add(token[0], TOKEN_CLASSES[token.slice(1).findIndex(Boolean)]);
    end = token.index + token[0].length;
  }
  add(source.slice(end), "");
  return lines;
}
