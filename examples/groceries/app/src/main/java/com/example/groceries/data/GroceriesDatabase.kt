package com.example.groceries.data

import android.content.Context
import androidx.room.Dao
import androidx.room.Database
import androidx.room.Delete
import androidx.room.Entity
import androidx.room.PrimaryKey
import androidx.room.Query
import androidx.room.Room
import androidx.room.RoomDatabase
import androidx.room.Upsert
import androidx.sqlite.db.SupportSQLiteDatabase
import kotlinx.coroutines.flow.Flow

@Entity(tableName = "items")
data class Item(
    @PrimaryKey(autoGenerate = true) val id: Long = 0,
    val name: String,
    val bought: Boolean = false,
    val aisle: String? = null,
    val note: String = "",
)

@Dao
interface ItemDao {
    @Query("SELECT * FROM items ORDER BY id")
    fun all(): Flow<List<Item>>

    @Upsert
    suspend fun save(item: Item)

    @Delete
    suspend fun delete(item: Item)

    @Query("DELETE FROM items")
    suspend fun clear()
}

@Database(entities = [Item::class], version = 1, exportSchema = false)
abstract class GroceriesDatabase : RoomDatabase() {
    abstract fun items(): ItemDao

    companion object {
        fun open(context: Context) =
            Room.databaseBuilder(context, GroceriesDatabase::class.java, "groceries.db").addCallback(FirstList).build()
    }
}

private object FirstList : RoomDatabase.Callback() {
    private val names = listOf(
        "Apples", "Bread", "Butter", "Carrots", "Cheese", "Coffee", "Eggs", "Flour", "Garlic", "Honey",
        "Lemons", "Milk", "Noodles", "Oats", "Onions", "Pepper", "Rice", "Salt", "Tomatoes", "Yogurt",
    )

    override fun onCreate(db: SupportSQLiteDatabase) {
        for (name in names) db.execSQL("INSERT INTO items (name, bought, note) VALUES (?, 0, '')", arrayOf(name))
    }
}
