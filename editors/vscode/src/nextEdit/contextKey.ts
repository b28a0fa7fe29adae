/** A flag for the `when` clauses in package.json. */

import { commands } from "vscode";

export class ContextKey {
  private value: boolean | undefined;

  constructor(private readonly name: string) {}

  set(value: boolean): void {
    if (value !== this.value) void commands.executeCommand("setContext", this.name, value);
    this.value = value;
  }
}
