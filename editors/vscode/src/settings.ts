/** The settings that the user has set, with a workspace kept to what it may change. */

import { homedir } from "node:os";
import { workspace } from "vscode";
import { contributes } from "../package.json";

export type Settings = Record<string, unknown>;

export const SECTION = "infilld";

const OWN_SECTION = `${SECTION}.server`;
const EXCLUSIONS = ["exclude", "disabled_languages"];

/** Leaves out defaults, which would override the user's config.toml. */
export function serverSettings(): Settings {
  const settings = Object.entries(contributes.configuration.properties)
    .filter(([name]) => !name.startsWith(`${OWN_SECTION}.`))
    .map(([name, { scope }]) => [name.slice(SECTION.length + 1), explicitValue(name, scope)]);
  return Object.fromEntries(settings.filter(([, value]) => value !== undefined));
}

export function serverCommand(): { program: string; args: string[] } {
  const path = userValue<string>(`${OWN_SECTION}.path`) || "infilld";
  return {
    program: path.replace(/^~(?=[\\/])/, () => homedir()),
    args: ["serve", ...(userValue<string[]>(`${OWN_SECTION}.arguments`) ?? [])],
  };
}

/** Whether a setting or an exclusion of `earlier` is gone. */
export function takesBack(settings: Settings, earlier: Settings): boolean {
  const keepsEntries = (key: string) =>
    [earlier[key]].flat().every((entry) => [settings[key]].flat().includes(entry));
  return Object.keys(earlier).some(
    (key) => !(key in settings) || (EXCLUSIONS.includes(key) && !keepsEntries(key)),
  );
}

function explicitValue(name: string, scope: string): unknown {
  const user = userValue(name);
  if (scope === "machine") return user;
  const project = workspace.getConfiguration().inspect(name)?.workspaceValue;
  const isExclusion = EXCLUSIONS.includes(name.slice(SECTION.length + 1));
  return isExclusion ? withMoreExclusions(user, project) : (project ?? user);
}

/** Machine scope is not enough: it lets a workspace's nested `"infilld": {…}` through to `get`. */
function userValue<Value>(name: string): Value | undefined {
  return workspace.getConfiguration().inspect<Value>(name)?.globalValue;
}

function withMoreExclusions(own: unknown, more: unknown): unknown {
  // A pattern that starts with "!" would take a file back in.
  const added = [more].flat().filter((entry) => typeof entry === "string" && !/^\s*!/.test(entry));
  return added.length > 0 ? [...new Set([own ?? [], added].flat())] : own;
}
