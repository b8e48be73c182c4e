//! The columns of peak procedure data.

use dopatime_tasks::data::{DataLayout, Order, Response};

pub(super) const LAYOUT: DataLayout =
    DataLayout { variables: &[], response: Response::Times, order: Order::Ignored, subjects: None };
