//! The shapes that any document may use, whatever its dialect: phases, lists, plans and tables.

pub mod evidence_table;
pub mod listed;
pub mod phases;
pub mod plan;
pub mod roadmap;
