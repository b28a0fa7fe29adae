/** Where in VS Code the user can put a fault right. */

import { type Command, env } from "vscode";
import { SECTION, serverSettings } from "./settings";

export const SHOW_LOG: Command = { title: "Show Log", command: "infilld.showLog" };

export function fixFor(setting: string | null | undefined): Command | undefined {
  if (!setting) return undefined;
  // The list has presets, not the models of a team's server.
  if (setting === "model" && !serverSettings().endpoint) {
    return { title: "Choose Model", command: "infilld.chooseModel" };
  }
  return {
    title: "Open Setting",
    command: `workbench.action.${env.remoteName ? "openRemoteSettings" : "openSettings"}`,
    arguments: [{ query: `@id:${SECTION}.${setting}` }],
  };
}
