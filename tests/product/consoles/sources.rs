//! Source files and their secrets.

use super::stand_ins::{Kind, Request, SECRET};
use super::{ALL, Bench, PUSH, garble};

#[test]
fn a_wrong_secret_is_named_by_its_variable_and_never_shown() {
    for bench in ALL.map(Bench::new) {
        let ran = bench.run("SECRET='wrong/one \"2\"' cutline pull c.toml");
        ran.fails(2, "SECRET");
        // The second is how Basic spells it.
        assert!(!ran.err.contains("wrong/one") && !ran.err.contains("YW5uOndyb25n"), "{}", ran.err);
        assert_eq!(bench.console.state().requests, 1, "a refusal is not tried again");
    }
}

#[test]
fn a_secret_that_a_server_quotes_stays_out_of_the_store() {
    let bench = Bench::decided(Kind::Github, 2);
    bench.once(Request::is_change, 1, |_| {
        garble(|answer| (answer.status, answer.body) = (400, format!("no: {SECRET}").into()))
    });
    let ran = bench.run(PUSH);
    assert!(ran.code == 1 && ran.out.contains("no: [hidden]"), "{}", ran.out);
    assert_eq!(bench.run(&format!("cat s* | grep -acF '{SECRET}'")).out, "0\n");
}

#[test]
fn a_token_that_expires_is_renewed_when_there_are_client_credentials() {
    for kind in [Kind::Sentinel, Kind::Defender] {
        let bench = Bench::decided(kind, 3);
        assert_eq!(bench.console.state().sign_ins, 1);
        bench.once(Request::is_change, 2, |state| {
            state.sign_ins += 1;
            None
        });
        bench.run(PUSH).ok();
        assert_eq!((bench.changes().as_str(), bench.console.state().sign_ins), ("close 1, close 2", 4));
    }
}

#[test]
fn a_mistake_in_a_source_gets_its_remedy_and_no_value_is_quoted() {
    let bench = Bench::new(Kind::Github);
    let source = bench.console.source();
    for (right, wrong, remedy) in [
        ("token_env = 'SECRET'", "token = 'hunter2'", "name that in token_env"),
        ("token_env = 'SECRET'", "token_env = hunter2", "line 7"),
        ("'SECRET'", "'ghp_hunter2'", "not the secret"),
        ("'SECRET'", "'UNSET_TOKEN'", "UNSET_TOKEN, which token_env names, is not set"),
        ("repository", "repo", "no key 'repo'; it takes repository"),
        ("'acme/shop'", "'shop'", "OWNER/NAME"),
        ("'Github'", "'gitlab'", "opensearch"),
        ("http://", "http://ann:hunter2@", "environment variables"),
        ("page_size = 3", "page_size = 0", "from 1 to 100"),
        ("pause = 0", "pause = 'soon'", "such as \"30s\""),
        ("pause = 0", "ca_file = 'c.toml'", "holds no certificate"),
    ] {
        bench.folder.write("c.toml", source.replace(right, wrong));
        let ran = bench.run("cutline pull c.toml");
        ran.fails(2, remedy);
        assert!(ran.err.contains("c.toml") && !ran.err.contains("hunter2"), "{}", ran.err);
    }
    assert_eq!(bench.console.state().requests, 0);
    bench.folder.write("c.toml", format!("\u{feff}{}", source.replace('\n', "\r\n")));
    bench.run("cutline pull c.toml -o c.toml").fails(2, "not an earlier pull");
    assert_eq!(bench.states("").len(), 7);
}
