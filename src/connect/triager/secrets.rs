//! What looks like a secret: a field by its name, and a part of a text by its shape or by the words before it.
//!
//! Hashes of files, ids and encoded commands are evidence that a triager needs, so looking random is not enough.

use std::borrow::Cow;
use std::sync::LazyLock;

use cutline_core::queue::name_words;
use cutline_core::sorting::Ordered;
use regex::{Captures, Regex};
use serde_json::{Map, Value};

/// What a triager reads in place of a secret.
pub(crate) const MASK: &str = "[withheld]";

/// How the name of a secret ends, written without separators.
const NAME_ENDINGS: [&str; 33] = [
    "password",
    "passwort",
    "kennwort",
    "motdepasse",
    "passwd",
    "passphrase",
    "passcode",
    "secret",
    "token",
    "credential",
    "cookie",
    "authorization",
    "apikey",
    "appkey",
    "authkey",
    "accesskey",
    "accountkey",
    "clientkey",
    "secretkey",
    "privatekey",
    "privkey",
    "sshkey",
    "signingkey",
    "masterkey",
    "sessionkey",
    "sharedkey",
    "licensekey",
    "encryptionkey",
    "subscriptionkey",
    "connectionstring",
    "recoverycode",
    "nthash",
    "lmhash",
];
/// Words that mark a secret only as the whole last word of a name, since `bypass` and `spin` are no secrets.
const LAST_WORDS: [&str; 10] = ["pass", "pwd", "pw", "psk", "pin", "otp", "totp", "jwt", "bearer", "cvv"];
/// Words after which a name still speaks of the secret itself, as in `password_hash`. `password_age` does not.
const FORM_WORDS: [&str; 16] = [
    "value",
    "hash",
    "plain",
    "plaintext",
    "cleartext",
    "text",
    "string",
    "raw",
    "header",
    "pem",
    "b64",
    "base64",
    "old",
    "new",
    "used",
    "keyword",
];
/// The keys that hold the name and the value of a pair. `@Name` and `#text` are what XML becomes in JSON.
const PAIR_NAMES: [&str; 4] = ["name", "key", "@name", "@key"];
const PAIR_VALUES: [&str; 5] = ["value", "@value", "#text", "text", "$"];
/// A finding of TruffleHog names its detector, and holds the secret that was found under plain names.
const DETECTOR_KEYS: [&str; 2] = ["DetectorName", "DetectorType"];
const FOUND_SECRETS: [&str; 3] = ["Raw", "RawV2", "SecretParts"];
/// How the name of a list of words ends. The tags `["credential", "phishing"]` are no name and value.
const WORD_LISTS: [&str; 5] = ["tags", "labels", "groups", "categories", "keywords"];
/// A shorter secret would be found in innocent text.
const LEAST_COPY_BYTES: usize = 6;

/// Secrets that their issuers give a shape of their own.
const SHAPES: [&str; 13] = [
    r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:-----END [A-Z0-9 ]*-----|\z)",
    r"\beyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)*",
    r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    r"\b(?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|dop_v1_|shpat_|whsec_|GOCSPX-|pypi-AgE)[\w-]{20,}",
    r"\bxox[a-z]-[\w-]{10,}",
    r"\bsk-[\w-]{20,}",
    r"\b[sr]k_(?:live|test)_\w{10,}",
    r"\bAIza[\w-]{30,}",
    r"\b(?:ya29|hvs)\.[\w.-]{20,}",
    r"\bSG\.[\w-]{16,}\.[\w-]{16,}",
    r"\bhooks\.slack\.com/services/[\w/]+",
    r"\B\$(?:[156y]|2[aby]|argon2(?:id|i|d)|krb5[a-z]+)\$[\w./$*=,+@-]{16,}",
    r"\b[a-fA-F0-9]{32}:[a-fA-F0-9]{32}\b",
];

/// Patterns for text that is followed by a secret.
const LEAD_INS: [&str; 7] = [
    r#"\bauthorization\\?["']?\s*[:=]\s*\\?["']?(?:(?:bearer|basic|token|apikey|splunk|ntlm|negotiate)\s+)?"#,
    r"(?:^|\s)--?[\w-]*(?:password|passwd|passphrase|secret|token|api-?key|\bpass|\bpwd?)[ \t]+",
    r"\b(?:mysql\w*|mariadb)\b[^\n|;&]*?\s(?-i:-p)",
    r"\b(?:sshpass|psexec\w*|sqlcmd|docker login|az login)\b[^\n|;&]*?\s-p[ \t]*",
    r#"\b(?:curl|wget)\b[^\n|;&]*?\s(?:-u|--user)[ ='"]*[^\s:'"]+:"#,
    r"\bConvertTo-SecureString[ \t]+(?:(?:-String|-AsPlainText|-Force)[ \t]+)*",
    r"(?:\bJSESSIONID|\bPHPSESSID|[?&](?:sig|key|X-Amz-Signature))=",
];
/// How the name of a setting ends when its value is a secret.
const SETTING_NAMES: [&str; 4] = [
    r"pass(?:word|wort|wd|phrase|code)|secret|credentials?",
    r"(?:api|access|account|secret|private|shared|auth)[ _-]?key",
    r"(?:\b|_)(?:pass|pwd|pw|psk)",
    // `unexpected token: x` is no setting.
    r#"(?:[_."'-]|access|refresh|session|auth|api)token"#,
];
/// What stands between the name and the value in JSON, YAML, a URL or a program.
const ASSIGNMENT: &str = r#"\\?["']?(?:[ \t]*(?:=>|:)[ \t]*|[ \t]+=[ \t]*|=)"#;
/// A quoted text, also inside JSON that is itself a text; or a word that is no flag and no path. A generated key may
/// start like those, and is told by its length and its letters.
const VALUE: &str = r#"\\"[^"\n]*\\"|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[^\s"'\\/-][^\s"']*|[/-][\w/+=-]{31,}"#;
/// Values that say whether there is a secret, or where it comes from.
const NO_SECRETS: [&str; 8] = ["", "true", "false", "yes", "no", "null", "none", "ConvertTo-SecureString"];
/// Windows sets a password with this command and an account's name.
const NET_USER: &str = r"\bnet1?(?:\.exe)?[ \t]+user[ \t]+[^\s/]+";

static SHAPED: LazyLock<Regex> = LazyLock::new(|| compiled(&SHAPES.join("|")));

/// Secrets that are known by the text around them. In each pattern the group `secret` is masked and the rest is kept.
static IN_CONTEXT: LazyLock<[Regex; 5]> = LazyLock::new(|| {
    [
        compiled(r#"://[^\s/:@"']*:(?<secret>[^\s/"']+)@"#),
        compiled(r#"(?i)\bcookie:[ \t]*(?<secret>[^\s="']+=[^\n"']+)"#),
        compiled(&format!(r"(?i){NET_USER}[ \t]+(?<secret>{VALUE})[ \t]+/")),
        compiled(&format!("(?i)(?:{})(?<secret>{VALUE})", LEAD_INS.join("|"))),
        compiled(&format!("(?i)(?:(?:{}){ASSIGNMENT}|token=)(?<secret>{VALUE})", SETTING_NAMES.join("|"))),
    ]
});

/// Values that stand beside their name in XML, or in JSON that is itself a text. The group `secret` is masked when the
/// group `name` is the name of a secret.
static BESIDE_NAME: LazyLock<[Regex; 5]> = LazyLock::new(|| {
    let quote = r#"\\?["']"#;
    let name = format!(r"{quote}(?<name>[\w:.-]+){quote}");
    let content = r"(?<secret>\s*<!\[CDATA\[(?s:.*?)\]\]>\s*|[^<]+)<\\?/";
    [
        compiled(&format!(r"<(?<name>[\w:.-]+)(?:\s[^<>]*)?>{content}")),
        compiled(&format!(r"(?i)\b(?:name|key)={name}[^<>]*>{content}")),
        compiled(&format!(r"(?i)\b(?:name|key)={name}\s+value=(?<secret>{VALUE})")),
        compiled(&format!(r"[\[,]\s*\[{name},\s*(?<secret>{VALUE})")),
        compiled(&format!(
            r"(?i){quote}@?(?:name|key){quote}:\s*{name},\s*{quote}(?:@?value|#text){quote}:\s*(?<secret>{VALUE})"
        )),
    ]
});

/// In prose the next word is a secret only if it does not look like a word: `the password is expired` stays.
static IN_PROSE: LazyLock<Regex> = LazyLock::new(|| {
    let lead_in = r"\b(?:password|passphrase|passcode|secret|token|(?:api|access|secret) key|bearer)";
    let link = r"(?:[ \t]+(?:for|of)[ \t]+\S+)?(?:[ \t]+(?:is|was|now|set|reset|changed|to|of))*[:=]?[ \t]+";
    compiled(&format!(r"(?i)(?:{lead_in}{link}|{NET_USER}[ \t]+)(?<secret>{VALUE})"))
});

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns are fixed, and a test uses each")
}

/// A yes or a no, a blank and a count such as `failed_passwords` give nothing away.
pub(crate) fn is_secret_field(name: &str, value: &Value) -> bool {
    let text = value.as_str().map(str::trim);
    if text.is_some_and(is_no_secret) || value.is_null() || value.is_boolean() || only_sounds_secret(name, value) {
        return false;
    }
    let is_number = value.is_number() || text.is_some_and(|text| text.parse::<u64>().is_ok());
    is_secret_name(name) || !is_number && name.strip_suffix(['s', 'S']).is_some_and(is_secret_name)
}

fn is_no_secret(text: &str) -> bool {
    NO_SECRETS.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// The working folder, the kind of a Windows logon, and what AWS says about a key are all evidence.
fn only_sounds_secret(name: &str, value: &Value) -> bool {
    let name = name.to_lowercase();
    let is_folder = name.ends_with("pwd") && value.as_str().is_some_and(|text| text.starts_with('/'));
    is_folder || name.ends_with("elevatedtoken") || name.ends_with("accesskey") && value.is_object()
}

/// Whether a word is a flag such as `--password`, whose secret is the next argument.
pub(crate) fn is_secret_flag(word: &str) -> bool {
    word.starts_with('-') && !word.contains(['=', ' ']) && is_secret_name(word)
}

pub(crate) fn is_secret_name(name: &str) -> bool {
    let mut words = name_words(name.trim_end_matches(|letter: char| letter.is_ascii_digit() && !name.ends_with("64")));
    while let Some(last) = words.last() {
        let joined = words.concat();
        if LAST_WORDS.contains(&last.as_str()) || NAME_ENDINGS.iter().any(|ending| joined.ends_with(ending)) {
            return true;
        }
        if !FORM_WORDS.contains(&last.as_str()) {
            return false;
        }
        words.pop();
    }
    false
}

pub(crate) fn is_among(key: &str, keys: &[&str]) -> bool {
    keys.iter().any(|own| key.eq_ignore_ascii_case(own))
}

/// The keys of an object that its other fields show to hold a secret. Headers and environment variables often come as
/// `{"name": "DB_PASSWORD", "value": "…"}`.
pub(crate) fn secret_keys(fields: &Map<String, Value>) -> Vec<&'static str> {
    let mut keys = Vec::new();
    let naming = fields.iter().filter(|(key, _)| is_among(key, &PAIR_NAMES));
    if naming.filter_map(|(_, name)| name.as_str()).any(is_secret_name) {
        keys.extend(PAIR_VALUES);
    }
    if fields.keys().any(|key| is_among(key, &DETECTOR_KEYS)) {
        keys.extend(FOUND_SECRETS);
    }
    keys
}

/// The places in the list `field` where a secret follows its name, as in `["Authorization", "…"]`. Headers may also
/// come as one list of names and values in turn.
pub(crate) fn secret_places(field: &str, entries: &[Value]) -> Vec<usize> {
    let field = field.to_lowercase();
    let is_pair = entries.len() == 2 && !WORD_LISTS.iter().any(|ending| field.ends_with(ending));
    if !is_pair && !field.ends_with("headers") {
        return Vec::new();
    }
    let places = (1..entries.len()).step_by(2);
    places.filter(|&place| is_secret_pair(&entries[place - 1], &entries[place])).collect()
}

fn is_secret_pair(name: &Value, value: &Value) -> bool {
    name.as_str().is_some_and(|name| !name.contains([' ', '/', '=']) && is_secret_field(name, value))
}

/// The texts in an item's secret fields, longest first. Its raw event or its title may repeat them.
pub(crate) fn values_in(fields: &Map<String, Value>) -> Vec<String> {
    let mut found = Vec::new();
    collect_values(fields, &mut found);
    found.order_by_key(|text| std::cmp::Reverse(text.len()));
    found
}

fn collect_values(fields: &Map<String, Value>, found: &mut Vec<String>) {
    let keys = secret_keys(fields);
    for (name, value) in fields {
        collect_value(name, value, is_secret_field(name, value) || is_among(name, &keys), found);
    }
}

fn collect_value(name: &str, value: &Value, is_secret: bool, found: &mut Vec<String>) {
    match value {
        Value::Object(inner) => collect_values(inner, found),
        Value::Array(entries) => {
            let places = secret_places(name, entries);
            for (place, entry) in entries.iter().enumerate() {
                collect_value(name, entry, is_secret || places.contains(&place), found);
            }
        }
        Value::String(text) if is_secret && text.trim().len() >= LEAST_COPY_BYTES => found.push(text.trim().to_owned()),
        _ => {}
    }
}

/// The text with its secrets masked, or `None` when it has none. `known` are the [`values_in`] its item.
pub(crate) fn masked(text: &str, known: &[String]) -> Option<String> {
    let mut safe = Cow::Borrowed(text);
    for secret in known {
        if safe.contains(secret.as_str()) {
            safe = safe.replace(secret.as_str(), MASK).into();
        }
    }
    if let Cow::Owned(changed) = SHAPED.replace_all(&safe, MASK) {
        safe = changed.into();
    }
    for pattern in BESIDE_NAME.iter() {
        if let Cow::Owned(changed) = pattern.replace_all(&safe, with_mask_if_named) {
            safe = changed.into();
        }
    }
    for pattern in IN_CONTEXT.iter() {
        if let Cow::Owned(changed) = pattern.replace_all(&safe, with_mask) {
            safe = changed.into();
        }
    }
    if let Cow::Owned(changed) = IN_PROSE.replace_all(&safe, with_mask_unless_word) {
        safe = changed.into();
    }
    (safe != text).then(|| safe.into_owned())
}

fn with_mask(found: &Captures) -> String {
    let whole = found.get_match();
    let Some(secret) = found.name("secret").filter(|secret| !is_no_secret(secret.as_str())) else {
        return whole.as_str().to_owned();
    };
    let before = &whole.as_str()[..secret.start() - whole.start()];
    let after = &whole.as_str()[secret.end() - whole.start()..];
    format!("{before}{MASK}{after}")
}

fn with_mask_if_named(found: &Captures) -> String {
    let is_secret = is_secret_field(&found["name"], &found["secret"].into());
    if is_secret { with_mask(found) } else { found[0].to_owned() }
}

fn with_mask_unless_word(found: &Captures) -> String {
    let word = found["secret"].trim_end_matches(['.', ',', ';', ':', '!', '?', ')']);
    let is_quoted = word.starts_with(['"', '\'', '\\']);
    let has_letters = word.contains(char::is_alphabetic);
    let has_marks = word.contains(|letter: char| letter.is_ascii_digit() || "!@#$%^&*+=".contains(letter));
    let is_secret = is_quoted || word.len() >= LEAST_COPY_BYTES && has_letters && has_marks;
    if is_secret { with_mask(found) } else { found[0].to_owned() }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_name_says_whether_its_field_is_a_secret() {
        let secret = "password DB_PASSWORD userPassword password2 X-Api-Key client_secret AWSSecretAccessKey pwd \
            password_hash NTLMHash refresh_token Set-Cookie credentials private_key_b64 http.authorization";
        for name in secret.split_whitespace() {
            assert!(is_secret_field(name, &json!("x")), "{name}");
        }
        for name in "key registry_key secret_type password_last_set TokenElevationType bypass hash value".split(' ') {
            assert!(!is_secret_field(name, &json!("x")), "{name}");
        }
        assert!(is_secret_field("pin", &json!(1234)));
        assert!(!is_secret_field("failed_passwords", &json!("30")));
        assert!(!is_secret_field("data.pwd", &json!("/root")));
        assert!(!is_secret_field("has_password", &json!(true)));
    }

    /// The secrets are made up, and are put together here so that no scanner takes this file for a leak.
    #[test]
    fn a_secret_in_a_text_is_masked_and_the_rest_is_kept() {
        let long = "Zq7".repeat(12);
        let cases = [
            ("login with password={} from vpn", "Zq7"),
            ("export API_KEY={}", "Zq7"),
            (r#"{"client_secret": {}, "a": 1}"#, r#""Zq7 and more""#),
            (r#"{\"password\":{}}"#, r#"\"Zq7 more\""#),
            ("postgres://app:{}@db/main", "Z@q7"),
            ("Authorization: Basic {}", "WnE3"),
            ("sent Bearer {} twice", &long),
            ("Cookie: {}", "sid=Zq7; lang=en"),
            ("mysql -u root -p{} shop", "Zq7"),
            ("sshpass -p {} ssh db", "'Z q7'"),
            ("curl -u ann:{} https://a.example", "Zq7"),
            ("tool --db-password {} --go", "Zq7"),
            ("net user eve {} /add", "Zq7"),
            ("$Password = ConvertTo-SecureString {} -AsPlainText", "'Zq7'"),
            ("my password is {} thanks", "Zq7Zq7!"),
            ("pushed {}.", &format!("ghp_{long}")),
            ("key {} used", &format!("AKIA{}", "Q".repeat(16))),
            ("got {}", &format!("eyJ{long}.{long}.{long}")),
            ("file: {}", &format!("-----BEGIN RSA {} KEY-----\n{long}", "PRIVATE")),
        ];
        for (text, secret) in cases {
            assert_eq!(masked(&text.replace("{}", secret), &[]), Some(text.replace("{}", MASK)));
        }
    }

    #[test]
    fn a_secret_beside_its_name_in_markup_is_masked() {
        let cases = [
            ("<user>ann</user><password>{}</password>", "Zq7 more"),
            (r#"<wsse:Password Type="text">{}</wsse:Password>"#, "<![CDATA[Z<q7]]>"),
            ("<Data Name='Password'>{}</Data><Data Name='User'>ann</Data>", "Zq7"),
            (r#"<add key="ApiKey" value={}/>"#, r#""Zq7""#),
            (r#"[["Host","a"],["Authorization",{}]]"#, r#""Zq7""#),
            (r##"{"@Name":"Password","#text":{}}"##, r#""Zq7""#),
        ];
        for (text, secret) in cases {
            assert_eq!(masked(&text.replace("{}", secret), &[]), Some(text.replace("{}", MASK)));
        }
        assert_eq!(masked("usage: login <password> now; <HasPassword>true</HasPassword>", &[]), None);
    }

    #[test]
    fn evidence_is_not_masked() {
        let texts = [
            "Failed password for root from 10.0.0.7 port 22",
            "Failed password for invalid user admin1 from 10.0.0.7",
            "The password is expired. Password spray against 40 accounts",
            "sha256 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
            "powershell -enc SQBFAFgAIAAoAE4AZQB3AC0ATwBiAGoA",
            "ssh -p 2222 db; net user eve /add; see https://a.example:8443/x?to=a@b.example",
            "PWD=/home/ann ; risk-assessment-for-the-third-quarter",
            "ET POLICY Body contains pwd= in cleartext; Net User Command Response",
            "Elevated Token: No; unexpected token: class; Job$$anonfun$run$1$$anonfun$apply$mcV$sp",
        ];
        for text in texts {
            assert_eq!(masked(text, &[]), None);
        }
    }
}
