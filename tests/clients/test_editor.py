"""Drives `roadmap lsp` with pytest-lsp, which checks each answer against what a real editor says it supports."""

import pytest
import pytest_lsp
from lsprotocol import types

from conftest import ROADMAP, SPEC

pytestmark = pytest.mark.asyncio


@pytest_lsp.fixture(params=["neovim", "visual-studio-code"], config=pytest_lsp.ClientServerConfig([ROADMAP, "lsp"]))
async def editor(request, project, lsp_client: pytest_lsp.LanguageClient):
    capabilities = pytest_lsp.client_capabilities(request.param)
    await lsp_client.initialize_session(types.InitializeParams(capabilities=capabilities, root_uri=project.as_uri()))
    yield
    await lsp_client.shutdown_session()


def show(editor, file, text):
    editor.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(file.as_uri(), "", 1, text)))
    return types.TextDocumentIdentifier(file.as_uri())


# EC-LSP-9
async def test_a_false_tick_is_shown_and_mended_by_a_quick_fix(editor, project):
    spec = show(editor, project / "specs/v1.md", SPEC.replace("[ ] EC-SUM-1", "[x] EC-SUM-1"))
    lenses = await editor.text_document_code_lens_async(types.CodeLensParams(spec))
    assert len(lenses) == 2
    [found] = editor.diagnostics[spec.uri]
    assert found.code == "unproven-done"

    params = types.CodeActionParams(spec, found.range, types.CodeActionContext([found]))
    [link] = await editor.text_document_code_action_async(params)
    assert link.title.startswith("Link test_sums.py::test_numbers_are_added")


# EC-LSP-9
async def test_a_mention_leads_to_its_criterion(editor, project):
    test = show(editor, project / "test_new.py", "# EC-SUM-2\ndef test_new():\n    assert new()\n")
    here = {"text_document": test, "position": types.Position(0, 6)}

    card = await editor.text_document_hover_async(types.HoverParams(**here))
    assert "A negative number is refused" in card.contents.value
    [place] = await editor.text_document_definition_async(types.DefinitionParams(**here))
    assert place.uri.endswith("specs/v1.md")
    items = await editor.text_document_completion_async(types.CompletionParams(**here))
    assert [item.label for item in items] == ["EC-SUM-1", "EC-SUM-2"]
    edit = await editor.text_document_rename_async(types.RenameParams(**here, new_name="EC-SUM-5"))
    assert len(edit.changes or edit.document_changes) == 2
    outline = types.DocumentSymbolParams(types.TextDocumentIdentifier(place.uri))
    [phase] = await editor.text_document_document_symbol_async(outline)
    assert len(phase.children) == 2
