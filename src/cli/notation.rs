//! The options that say how a file is written. They mean the same for a queue and for a sheet of labels.

use cutline_core::mapping::Mapping;
use cutline_core::queue::{DateOrder, DecimalMark};
use jiff::Timestamp;
use jiff::tz::TimeZone;

#[derive(Clone, clap::Args)]
pub struct NotationArgs {
    /// Whether 01/02/2026 has the day or the month first
    #[arg(long, value_name = "ORDER", value_parser = ["dmy", "mdy"])]
    date_order: Option<String>,
    /// How times are written, when it is none of the usual ways, such as '%d/%m/%Y %H:%M'
    #[arg(long, value_name = "FORMAT", value_parser = time_format)]
    time_format: Option<String>,
    /// Whether 1,234 has a decimal comma, or is over a thousand because decimals follow a point
    #[arg(long, value_name = "MARK", value_parser = ["point", "comma"])]
    decimal: Option<String>,
    /// The sheet of a workbook [default: the one whose header names most roles]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Where the records are in a JSON envelope, such as data.alerts
    #[arg(long, value_name = "PATH")]
    records: Option<String>,
    /// The text's encoding, such as windows-1252 [default: UTF-8, or what a byte-order mark says]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
}

impl NotationArgs {
    pub fn to_mapping(&self) -> Mapping {
        Mapping {
            date_order: self
                .date_order
                .as_ref()
                .map(|order| if order == "dmy" { DateOrder::Dmy } else { DateOrder::Mdy }),
            time_format: self.time_format.clone(),
            decimal: self
                .decimal
                .as_ref()
                .map(|mark| if mark == "point" { DecimalMark::Point } else { DecimalMark::Comma }),
            sheet: self.sheet.clone(),
            records: self.records.clone(),
            encoding: self.encoding.clone(),
            ..Mapping::default()
        }
    }
}

fn time_format(text: &str) -> Result<String, String> {
    let is_format = text.contains('%')
        && jiff::fmt::strtime::format(text, &Timestamp::UNIX_EPOCH.to_zoned_datetime(TimeZone::UTC)).is_ok();
    is_format.then(|| text.to_owned()).ok_or_else(|| "write it as strftime does, such as '%d/%m/%Y %H:%M'".to_owned())
}
