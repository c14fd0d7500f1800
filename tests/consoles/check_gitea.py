"""A repository's issues on Gitea: more than a page of them, with labels, an assignee and other people's comments."""
import functools

import gitea_server
from shift import Shift, call
from user import User, same

# Gitea gives at most 50 records in a page, whatever it is asked for.
ISSUES = 55


def check(user: User) -> None:
    with gitea_server.running(user.folder) as (url, tokens):
        api = f"{url}/api/v1"
        as_ann = functools.partial(call, authorization=f"token {tokens['ann']}")
        as_ann("POST", f"{api}/user/repos", body={"name": "shop"})
        shop = f"{api}/repos/ann/shop"
        as_ann("PUT", f"{shop}/collaborators/bot", body={"permission": "write"})
        user.source("gitea.toml", kind="gitea", url=url, repository="ann/shop", token_env="TOKEN", default_severity="low")
        shift = Shift(user, "gitea", "title contains office", f"TOKEN={tokens['bot']}")

        # The repository is public and has no issues, so only the token's own fault can fail this pull.
        same(shift.states("number"), {})
        assert "TOKEN" in shift.do("TOKEN=wrong-one cutline pull gitea.toml", 2)

        urgent = as_ann("POST", f"{shop}/labels", body={"name": "Priority/High", "color": "#ff0000"})["id"]
        special = {3: {"labels": [urgent]}, 4: {"assignees": ["ann"]}}
        for number in range(1, ISSUES + 1):
            title = "Out of office" if number <= 4 else f"Order {number} is late"
            as_ann("POST", f"{shop}/issues", body={"title": title, **special.get(number, {})})
        for _ in range(ISSUES):
            as_ann("POST", f"{shop}/issues/6/comments", body={"body": "Me too."})

        escalated = {issue["number"] for issue in shift.run()}
        same(escalated, {3, *range(5, ISSUES + 1)})
        same(shift.states("number"), {1: "closed_by_cutline", 2: "closed_by_cutline"})
        shift.run()
        [comment] = as_ann("GET", f"{shop}/issues/1/comments")
        assert comment["body"].startswith("Closed by cutline: policy 1"), comment

        shift.dismiss(6)
        same(shift.states("number")[6], "dismissed")
        said = as_ann("GET", f"{shop}/issues/6/comments")[-1]["body"]
        assert "ann" in said and "a drill" in said, said

        shift.take_back(closed=1, dismissed=6)
        shift.run()
        same(shift.states("number"), {2: "closed_by_cutline"})
        same(as_ann("GET", f"{shop}/issues/1")["state"], "open")
        as_ann("PATCH", f"{shop}/issues/1", body={"state": "closed"})
        same(shift.states("number")[1], "closed")
