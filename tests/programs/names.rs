mod shop {
    #[inline(never)]
    pub fn stock(count: usize) -> Vec<u8> {
        Vec::with_capacity(count) // stock
    }
}

fn main() {
    println!("{}", shop::stock(std::env::args().count() * 123456).capacity());
}
