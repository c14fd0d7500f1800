//! The answer to a search of Elasticsearch, OpenSearch or Kibana, which is 200 even when it is incomplete.

use eyre::{OptionExt, Result, bail, ensure};
use serde_json::Value;

use crate::net::Client;

/// Takes the hits out of an answer, unless a time-out, a shard or a cluster has left the answer incomplete.
pub(crate) fn hits(client: &Client, answer: &mut Value) -> Result<Vec<Value>> {
    ensure!(answer["timed_out"] != true && answer["terminated_early"] != true, "the search timed out part of the way");
    // Kibana passes over an index that is missing or forbidden, and so does OpenSearch when it is set up to.
    ensure!(
        answer["_shards"]["total"] != 0,
        "the search reached no index; check the name of the index or the space, and that the account may read its \
         alerts. A space has no index until one of its rules has run"
    );
    let all = count(answer, "/_shards/total");
    let answered = count(answer, "/_shards/successful");
    if count(answer, "/_shards/failed") > 0 || answered < all {
        let reason = answer.pointer("/_shards/failures/0/reason/reason").and_then(Value::as_str);
        bail!("only {answered} of {all} shards answered ({})", client.quote(reason.unwrap_or("no reason is given")));
    }
    let lacks_a_cluster =
        ["skipped", "partial", "failed"].iter().any(|how| count(answer, &format!("/_clusters/{how}")) > 0);
    ensure!(!lacks_a_cluster, "a remote cluster did not answer");
    let hits = answer.pointer_mut("/hits/hits").and_then(Value::as_array_mut);
    hits.map(std::mem::take).ok_or_eyre("the answer is not that of a search; check the URL")
}

/// How many hits the whole search has. Older servers give a bare number.
pub(crate) fn total(answer: &Value) -> Result<u64> {
    let total = &answer["hits"]["total"];
    total["value"].as_u64().or(total.as_u64()).ok_or_eyre("the answer does not count its hits")
}

/// A hit's document, with its `_id` and `_index` beside its own fields.
pub(crate) fn document(hit: &mut Value) -> Result<Value> {
    let source = hit.get_mut("_source").map(Value::take).filter(Value::is_object);
    let mut document = source.ok_or_eyre("a hit has no _source; the index must keep it")?;
    for name in ["_id", "_index"] {
        document[name] = hit[name].as_str().ok_or_eyre("a hit has no _id or no _index")?.into();
    }
    Ok(document)
}

/// The number at a JSON pointer, or zero where the answer has none.
fn count(answer: &Value, pointer: &str) -> u64 {
    answer.pointer(pointer).and_then(Value::as_u64).unwrap_or(0)
}
