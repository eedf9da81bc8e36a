mod with_mistakes {
    opsmith_macros::include_ops!("mistakes.toml");
}

mod with_nothing {
    opsmith_macros::include_ops!();
}

fn main() {}
