// Turns the text of .proto files into definitions, with protobufjs.
// Its Python half, wirebook_explorer/linker/given/, makes descriptors of them and links those.

/**
 * @typedef {object} ParsedFile
 * @property {string} name
 * @property {string} text for what protobufjs does not keep exactly: lines, comments and options
 * @property {object} [root] the definitions, in protobufjs's JSON form
 * @property {{ line: number, message: string }} [error] in place of `root`
 */

const STRING_OR_COMMENT = /("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|\/\/[^\n]*|\/\*[\s\S]*?\*\//g;
const LINE_IN_MESSAGE = / \(line (\d+)\)$/;

/**
 * A file that cannot be parsed gets an `error`, and does not stop the others.
 * @param {{ name: string, text: string }[]} files
 * @returns {Promise<ParsedFile[]>}
 */
export async function parseProtos(files) {
  // The library is a classic script, which sets a global.
  await import("../vendor/protobuf.js");
  return files.map(({ name, text }) => parseProto(name, text));
}

/**
 * @param {string} name
 * @param {string} written
 * @returns {ParsedFile}
 */
function parseProto(name, written) {
  const text = written.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  // protobufjs takes a comment that touches a word for a part of that word.
  const code = text.replace(STRING_OR_COMMENT, (all, string) => string ?? all.replace(/.+/g, " "));
  const { root, failure } = attempt(code);
  if (failure === undefined) return { name, text, root };
  const line = Number(failure.match(LINE_IN_MESSAGE)?.[1] ?? firstLineWith(failure, code));
  return { name, text, error: { line, message: failure.replace(LINE_IN_MESSAGE, "") } };
}

/**
 * @param {string} code
 * @returns {{ root?: object, failure?: string }}
 */
function attempt(code) {
  try {
    return { root: protobuf.parse(code, { keepCase: true }).root.toJSON() };
  } catch (error) {
    return { failure: /** @type {Error} */ (error).message };
  }
}

/**
 * Some failures, such as a number used twice, come with no line. It is then the last line of the
 * shortest start of the file that fails in the same way.
 * @param {string} failure
 * @param {string} code
 */
function firstLineWith(failure, code) {
  const lines = code.split("\n");
  let [low, high] = [1, lines.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (attempt(lines.slice(0, middle).join("\n")).failure === failure) high = middle;
    else low = middle + 1;
  }
  return low;
}
