//! Where to send a chat request, from an address as the user copied it from a vendor's page.
//!
//! Azure OpenAI has two forms. `/openai/v1` is like any other endpoint. A deployment's address needs `?api-version=`,
//! and takes a key in a header of its own.

use eyre::Result;

use crate::net::{Address, Auth, Secret, escaped};

const CALL: &str = "/chat/completions";
const AZURE_DOMAINS: [&str; 4] =
    [".openai.azure.com", ".openai.azure.us", ".cognitiveservices.azure.com", ".services.ai.azure.com"];
/// For a deployment whose address names no version.
const AZURE_VERSION: &str = "2024-10-21";

/// An endpoint's base, and the version of Azure's API where one is needed.
pub(crate) struct ChatUrl {
    pub(crate) address: Address,
    api_version: Option<String>,
}

impl ChatUrl {
    pub(crate) fn parse(url: &str) -> Result<ChatUrl> {
        // Any other query stays in the URL and is refused there, since it may be a key.
        let versioned = url.trim().split_once("?api-version=").filter(|(_, version)| !version.contains('&'));
        let base = versioned.map_or(url.trim(), |(base, _)| base).trim_end_matches('/');
        let base = base.strip_suffix(CALL).unwrap_or(base);
        if let Some(resource) = azure_resource(base) {
            return Ok(ChatUrl {
                address: Address::parse(&format!("{resource}/openai/v1"), "http")?,
                api_version: None,
            });
        }
        let usual_version = base.contains("/openai/deployments/").then_some(AZURE_VERSION);
        let api_version = versioned.map(|(_, version)| version).or(usual_version).map(escaped);
        Ok(ChatUrl { address: Address::parse(base, "http")?, api_version })
    }

    /// The path of each request, under the address.
    pub(crate) fn path(&self) -> String {
        match &self.api_version {
            Some(version) => format!("{CALL}?api-version={version}"),
            None => CALL.to_owned(),
        }
    }

    /// How this endpoint takes a key. A token from Microsoft Entra is a JWT, and is a bearer token everywhere.
    pub(crate) fn auth(&self, key: Secret) -> Auth {
        let is_jwt = key.reveal().starts_with("eyJ") && key.reveal().contains('.');
        if self.api_version.is_some() && !is_jwt { Auth::AzureKey(key) } else { Auth::Bearer(key) }
    }
}

/// The resource's own address, when `base` is an Azure resource with no path to its chat API. The portal shows the
/// address of the Responses API for some models.
fn azure_resource(base: &str) -> Option<&str> {
    let resource = base.trim_end_matches("/responses").trim_end_matches("/openai");
    AZURE_DOMAINS.iter().any(|domain| resource.ends_with(domain)).then_some(resource)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_azures_address_leads_to_its_chat_api() {
        let deployment = "/openai/deployments/mini/chat/completions?api-version=2025-01-01-preview";
        for (given, asked) in [
            (deployment, deployment),
            ("/openai/deployments/mini/", "/openai/deployments/mini/chat/completions?api-version=2024-10-21"),
            ("/", "/openai/v1/chat/completions"),
            ("/openai/v1/", "/openai/v1/chat/completions"),
            ("/openai/responses?api-version=2025-04-01-preview", "/openai/v1/chat/completions"),
        ] {
            let url = ChatUrl::parse(&format!("https://acme.openai.azure.com{given}")).unwrap();
            assert_eq!(format!("{}{}", url.address, url.path()), format!("https://acme.openai.azure.com{asked}"));
        }
    }

    #[test]
    fn a_key_in_the_query_is_still_refused() {
        assert!(ChatUrl::parse("https://llm.example/v1?api-version=1&api-key=hunter2").is_err());
        assert!(ChatUrl::parse("https://llm.example/v1?key=hunter2").is_err());
    }
}
