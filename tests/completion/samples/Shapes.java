package com.example.shapes;

import java.util.List;

@SuppressWarnings(value = "all")
public class Shapes<T extends Shape> extends Base implements Sized {
    public static final int LIMIT = 10;
    private int[] secret = new int[] {1, 2};

    public Shapes(int limit) {
        super(limit);
    }

    @Override
    public double sum(List<? extends T> shapes, int... weights) throws IOException {
        double total = 0;
        for (T shape : shapes) {
            total += shape instanceof Box box ? (double) box.area() : weights[0];
        }
        try (var file = open("a\n", 'c')) {
            shapes.forEach(shape -> file.write(Shape::area));
        } catch (IOException | RuntimeException error) {
            throw new Failure(error);
        }
        for (int i = 0; i < LIMIT; i++) {
            do { total--; } while (total > i);
        }
        return switch (size) {
            case SMALL -> 1;
            default -> total;
        };
    }
}

enum Size { SMALL, LARGE }

record Point(int x, int y) {}
