//! Seeded faults: mistakes that a translator could make, each as a pass on the public API.
//!
//! A fault is named `KIND` or `KIND.VARIANT`, and is made wherever a module gives it the chance, as a wrong line in an
//! emitter would be. None is ever removed because no case catches it.

#[macro_use]
mod catalog;
mod arithmetic;
mod built_ins;
mod composites;
mod concurrency;
mod control_flow;
mod conversions;
mod images;
mod interfaces;
mod layouts;
mod memory;
mod specialization;

use std::sync::LazyLock;

use shaderproof::Registry;

use self::catalog::Catalog;
pub use self::catalog::Fault;

/// Every fault.
pub static FAULTS: LazyLock<Vec<Fault>> = LazyLock::new(|| {
    let areas = [
        arithmetic::add,
        conversions::add,
        built_ins::add,
        composites::add,
        control_flow::add,
        memory::add,
        layouts::add,
        interfaces::add,
        images::add,
        concurrency::add,
        specialization::add,
    ];
    let mut catalog = Catalog::default();
    areas.into_iter().for_each(|add| add(&mut catalog));
    catalog.faults
});

/// A registry with each fault as a pass of its name.
pub fn registry() -> Registry {
    FAULTS.iter().fold(Registry::new(), |all, fault| all.pass(&fault.name, |module| fault.inject(module).map(drop)))
}
