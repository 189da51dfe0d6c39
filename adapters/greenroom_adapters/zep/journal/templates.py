"""A project's context templates."""

import sqlite3
from dataclasses import astuple, dataclass

from greenroom_adapters.zep.errors import NotFound, Refusal


@dataclass(frozen=True)
class Template:
    uuid: str
    project: str
    template_id: str
    template: str
    created_at: str


class Templates:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def of_project(self, project: str) -> list[Template]:
        query = "SELECT * FROM templates WHERE project = ? ORDER BY created_at"
        return [Template(*row) for row in self._db.execute(query, (project,))]

    def get(self, project: str, id: str) -> Template:
        """By its id or its uuid."""
        for template in self.of_project(project):
            if id in (template.template_id, template.uuid):
                return template
        raise NotFound(f"There is no context template {id}.")

    def put(self, template: Template) -> None:
        self.delete(template)
        try:
            self._db.execute("INSERT INTO templates VALUES (?, ?, ?, ?, ?)", astuple(template))
        except sqlite3.IntegrityError:
            raise Refusal(f"The context template {template.template_id} already exists.") from None

    def delete(self, template: Template) -> None:
        self._db.execute("DELETE FROM templates WHERE uuid = ?", (template.uuid,))
