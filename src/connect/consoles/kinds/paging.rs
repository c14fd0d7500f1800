//! Lists that lead from each page to the next by a link.

use eyre::{OptionExt, Result, ensure};
use foldhash::HashSet;
use serde_json::Value;

use crate::consoles::console::{Item, TakePage};
use crate::net::{Client, Reply, Request};

/// Requests page after page. `page` takes an answer, and returns the link to the next page.
pub(crate) fn follow(
    client: &Client,
    first: Request,
    mut page: impl FnMut(&Reply) -> Result<Option<String>>,
) -> Result<()> {
    let mut request = first;
    let mut visited = HashSet::default();
    while let Some(link) = page(&client.send(&request)?)? {
        ensure!(visited.insert(link.clone()), "the console's pages lead in a circle");
        request = Request::link(link);
    }
    Ok(())
}

/// Follows Microsoft's form of pages: a `value` list, and the link in the field that `next` names.
pub(crate) fn odata(
    client: &Client,
    first: Request,
    next: &str,
    item: fn(Value) -> Result<Item>,
    take: TakePage,
) -> Result<()> {
    follow(client, first, |reply| {
        let mut answer: Value = reply.json()?;
        // Graph answers 206 when one of its providers did not.
        ensure!(reply.status == 200 && answer["error"].is_null(), "the console sent only a part of a page");
        let values = answer.get_mut("value").and_then(Value::as_array_mut).ok_or_eyre("the answer holds no list")?;
        take(values.drain(..).map(item).collect::<Result<_>>()?, None)?;
        Ok(answer[next].as_str().filter(|link| !link.is_empty()).map(String::from))
    })
}
