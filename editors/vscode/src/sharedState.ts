/**
 * A value that all windows share, and that outlasts them.
 *
 * It is kept twice, and the later revision wins. `globalState` reaches remote windows too, but
 * announces no change. A file can be watched, but only from its own machine.
 */

import { mkdirSync, readFileSync, renameSync, watch, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Disposable, EventEmitter, type ExtensionContext, type Memento, window } from "vscode";

type Revised<Value> = Value & { revision?: number };

export class SharedState<Value extends object> {
  private readonly changed = new EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly memento: Memento;
  private readonly file: string;

  constructor(
    context: ExtensionContext,
    private readonly key: string,
    public value: Value,
  ) {
    this.memento = context.globalState;
    this.file = join(context.globalStorageUri.fsPath, `${key}.json`);
    const watcher = attempt(() => {
      mkdirSync(dirname(this.file), { recursive: true });
      return watch(dirname(this.file), () => this.load()).on("error", () => {});
    });
    context.subscriptions.push(
      new Disposable(() => watcher?.close()),
      window.onDidChangeWindowState(() => this.load()),
    );
    this.load();
  }

  update(change: (value: Value) => Value): void {
    const revision = this.load() + 1;
    const saved = { ...change(this.value), revision };
    void this.memento.update(this.key, saved);
    attempt(() => {
      const draft = `${this.file}.${process.pid}`;
      writeFileSync(draft, JSON.stringify(saved));
      renameSync(draft, this.file);
    });
    this.load();
  }

  /** Takes up the later copy, and returns its revision. */
  private load(): number {
    const inFile = attempt<Revised<Value>>(() => JSON.parse(readFileSync(this.file, "utf8")));
    const inMemento = this.memento.get<Revised<Value>>(this.key);
    const later = (inFile?.revision ?? -1) >= (inMemento?.revision ?? 0) ? inFile : inMemento;
    if (!later) return 0;
    const { revision = 0, ...value } = later;
    if (!isDeepStrictEqual(value, this.value)) {
      this.value = value as Value;
      this.changed.fire();
    }
    return revision;
  }
}

/** The file may be missing or out of reach, and then `globalState` does alone. */
function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
