//! What a severity and its levels are called in other languages than English. A console that is set to such a language
//! exports both in that language.

use std::sync::LazyLock;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

/// The standard levels, in the order of each language's words.
const LEVELS: [&str; 5] = ["info", "low", "medium", "high", "critical"];

/// For each language, the words for each of [`LEVELS`], with commas between them.
#[rustfmt::skip]
const LANGUAGES: [[&str; 5]; 17] = [
    ["informativ,hinweis,sehr niedrig", "niedrig,gering", "mittel,mäßig", "hoch,schwerwiegend", "kritisch,sehr hoch,dringend"],
    ["informatif,informative", "faible,bas,basse,mineur,mineure", "moyen,moyenne,modéré,modérée", "élevé,élevée,haut,haute,majeur,majeure", "critique,bloquant,bloquante,très élevé,très élevée,très haute"],
    ["informativo,informativa", "bajo,baja,leve", "medio,media,moderado,moderada", "alto,alta,grave", "crítico,crítica,muy alto,muy alta,urgente"],
    ["informativo,informativa", "baixo,baixa", "médio,média", "alto,alta", "crítico,crítica,muito alto,muito alta"],
    ["informativo,informativa", "basso,bassa", "medio,media", "alto,alta,elevato,elevata", "critico,critica,molto alto,molto alta"],
    ["informatief", "laag", "gemiddeld,matig", "hoog", "kritiek,zeer hoog"],
    ["informativ", "låg", "medel", "hög", "kritisk"],
    ["informativ", "lav", "middel,middels,mellem", "høj,høy", "kritisk"],
    ["tiedoksi", "matala,alhainen", "keskitaso", "korkea", "kriittinen"],
    ["informacyjny", "niski,niska,niskie", "średni,średnia,średnie", "wysoki,wysoka,wysokie", "krytyczny,krytyczna,krytyczne"],
    ["informativní", "nízká,nízký", "střední", "vysoká,vysoký", "kritická,kritický"],
    ["bilgi", "düşük", "orta", "yüksek", "kritik"],
    ["информационный,информация", "низкий,низкая", "средний,средняя", "высокий,высокая", "критический,критическая,критичный,критичная"],
    ["інформаційний", "низький,низька", "середній,середня", "високий,висока", "критичний,критична"],
    ["情報", "低", "中", "高", "重大,緊急,クリティカル"],
    ["信息,提示,資訊", "低,低危", "中,中危", "高,高危", "严重,嚴重,紧急,危急"],
    ["정보", "낮음", "보통,중간", "높음", "심각,긴급,치명적"],
];

/// Names for a severity or a priority, as [`folded`] writes them.
const NAMES: &str = "schweregrad schwere kritikalitat kritikalitaet prioritat prioritaet dringlichkeit risiko risikostufe \
    gravite severite criticite priorite urgence risque severidad gravedad criticidad prioridad urgencia riesgo severidade \
    gravidade criticidade prioridade risco gravita severita criticita priorita urgenza rischio ernst prioriteit urgentie \
    allvarlighetsgrad alvorlighetsgrad prioritet vakavuus prioriteetti waznosc istotnosc priorytet zavaznost onem \
    onemderecesi oncelik серьезность критичность важность приоритет 重大度 重要度 深刻度 優先度 緊急度 严重性 严重程度 严重级别 \
    风险等级 优先级 嚴重性 嚴重程度 심각도 중요도 우선순위";

/// In bytes. No longer text is a level or a name.
const LONGEST: usize = 60;

/// Each word as [`folded`] writes it, with its first language and its level.
static WORDS: LazyLock<HashMap<String, (usize, &str)>> = LazyLock::new(|| {
    let mut words = HashMap::default();
    for language in 0..LANGUAGES.len() {
        for (word, level) in words_of(language) {
            words.entry(folded(word)).or_insert((language, level));
        }
    }
    words
});

fn words_of(language: usize) -> impl Iterator<Item = (&'static str, &'static str)> {
    LANGUAGES[language]
        .into_iter()
        .zip(LEVELS)
        .flat_map(|(words, level)| words.split(',').map(move |word| (word, level)))
}

/// A text's letters in lower case and without accents.
fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.chars().filter(char::is_ascii_alphabetic).map(|letter| letter.to_ascii_lowercase()).collect();
    }
    // An accent on its own is no letter.
    text.nfkd().filter(|letter| letter.is_alphabetic()).flat_map(char::to_lowercase).nfc().collect()
}

/// A word may have one digit beside it, as in `1 - Kritisch`.
fn find(text: &str) -> Option<(usize, &'static str)> {
    if text.len() > LONGEST || text.bytes().filter(u8::is_ascii_digit).count() > 1 || text.contains(['<', '>', '+']) {
        return None;
    }
    WORDS.get(&folded(text)).copied()
}

/// The standard level that a word means.
pub(super) fn level(text: &str) -> Option<&'static str> {
    find(text).map(|(_, level)| level)
}

/// Every word of the language that a word is in, each with its level.
pub(super) fn family(text: &str) -> Vec<(&'static str, &'static str)> {
    find(text).map_or_else(Vec::new, |(language, _)| words_of(language).collect())
}

/// Whether a field's name ends in a word for a severity or a priority.
pub fn names_a_severity_abroad(field: &str) -> bool {
    if field.len() > LONGEST * 2 {
        return false;
    }
    let whole = folded(field);
    let last_word = folded(field.rsplit(['.', '_', ' ']).next().unwrap_or(field));
    NAMES.split_whitespace().any(|name| name == last_word || name.len() > 6 && whole.ends_with(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_found_whatever_its_case_its_accents_and_its_number() {
        for text in ["KRITISCH", "1 - Kritisch", "Critique", "critica", "Критический", "緊急", "심각"] {
            assert_eq!(level(text), Some("critical"), "{text}");
        }
        assert_eq!(["Eleve", "ÉLEVÉE", "Hög"].map(level), [Some("high"); 3]);
        assert_eq!(["nicht hoch", "> hoch", "hoch-22", ""].map(level), [None; 4]);
    }

    #[test]
    fn no_word_has_two_levels() {
        for (word, own) in (0..LANGUAGES.len()).flat_map(words_of) {
            assert_eq!(level(word), Some(own), "{word}");
        }
    }

    #[test]
    fn a_name_may_be_the_end_of_a_longer_one() {
        for name in ["Schweregrad", "Niveau de gravité", "alarm.Priorität", "Серьёзность", "심각도", "重大度"]
        {
            assert!(names_a_severity_abroad(name), "{name}");
        }
        assert!(!names_a_severity_abroad("san_francisco") && !names_a_severity_abroad("Titel"));
    }
}
