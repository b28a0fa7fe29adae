/** Picks the real members from VS Code's completion items. */

import { type CompletionItem, CompletionItemKind as Kind } from "vscode";
import type { Member } from "../protocol";

const MAX_MEMBERS = 1000;
const MAX_DETAIL_LENGTH = 200;
const NO_MEMBERS = [Kind.Text, Kind.Keyword, Kind.Snippet, Kind.Operator, Kind.File, Kind.Folder];
// Not a path such as `a.b` or `A::b`, and no key such as `a-b` that needs quotes.
const LABEL = /^•?(#?[\p{ID_Continue}$]+)([?!]?| ?[(<].*| ?: .*)$/u;

/** Each name once. */
export function membersAmong(items: CompletionItem[]): { members: Member[]; isCut: boolean } {
  const byName = new Map<string, Member>();
  for (const item of items) {
    const member = memberOf(item);
    if (member && !byName.has(member.name)) byName.set(member.name, member);
  }
  return { members: [...byName.values()].slice(0, MAX_MEMBERS), isCut: byName.size > MAX_MEMBERS };
}

export function onOneLine(text: string | undefined): string {
  return text?.replace(/\s+/g, " ").trim() ?? "";
}

function memberOf({ label, kind, detail }: CompletionItem): Member | undefined {
  const parts = typeof label === "string" ? { label } : label;
  const [, name, rest] = LABEL.exec(onOneLine(parts.label)) ?? [];
  if (!name || NO_MEMBERS.some((other) => other === kind)) return undefined;
  const whole = joined(onOneLine(rest + onOneLine(parts.detail)), detail || parts.description);
  return { name, detail: [...whole].slice(0, MAX_DETAIL_LENGTH).join("") || undefined };
}

/** Some servers give a whole signature, and others the parameters apart from the type. */
function joined(afterName: string, detail: string | undefined): string {
  const type = onOneLine(detail);
  if (!/^[(<]/.test(afterName) || type.includes("(")) return type;
  return type ? `${afterName} -> ${type}` : afterName;
}
