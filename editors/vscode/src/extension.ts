// Starts `roadmap lsp`, which does all of the work.

import { workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

export async function activate(): Promise<void> {
  const command = workspace.getConfiguration("roadmap").get<string>("path", "roadmap");
  // Source files count too, since they mention criteria and documents cite them.
  const documentSelector = [{ scheme: "file" }];
  client = new LanguageClient("roadmap", "Roadmap", { command, args: ["lsp"] }, { documentSelector });
  await client.start();
}

export async function deactivate(): Promise<void> {
  await client?.stop();
}
