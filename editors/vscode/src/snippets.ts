/** The server's snippets, whose only placeholder is `$0`. */

/** The plain text before and after the caret. */
export function aroundCaret(snippet: string): [string, string] {
  const before = /^(\\.|[^\\$])*/.exec(snippet)?.[0] ?? "";
  return [unescaped(before), unescaped(snippet.slice(before.length))];
}

function unescaped(snippet: string): string {
  return snippet.replace(/\\(.)|\$0/g, "$1");
}
