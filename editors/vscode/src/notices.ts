/** Shows a fault with a button for its fix, for as long as the status has it. */

import { type Command, commands, window } from "vscode";
import { MessageType, type ShowMessageParams } from "vscode-languageclient/node";
import type { Status } from "./protocol";

export class Notices {
  private readonly open = new Set<{ fault: string }>();

  async show({ type, message }: ShowMessageParams, fix: Command | undefined): Promise<void> {
    const notice = { fault: message.replace(/^infilld: /, "") };
    const notify = type === MessageType.Error ? window.showErrorMessage : window.showWarningMessage;
    this.open.add(notice);
    const chosen = await notify(`infilld: ${notice.fault}`, ...(fix ? [fix.title] : []));
    this.open.delete(notice);
    if (fix && chosen) await commands.executeCommand(fix.command, ...(fix.arguments ?? []));
  }

  follow({ message }: Status): void {
    if (this.open.size === 0 || [...this.open].some(({ fault }) => message.includes(fault))) return;
    this.open.clear();
    // No API closes one notification. This leaves them all in the notification centre.
    void commands.executeCommand("notifications.hideToasts");
  }
}
